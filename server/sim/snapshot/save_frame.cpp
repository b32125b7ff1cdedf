#include "server/sim/snapshot/save_frame.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "cognition/behaviour/code.h"
#include "cognition/behaviour/fingerprint.h"
#include "server/sim/town/serialize.h"

namespace townsfolk::sim {
namespace {

constexpr std::array<char, 8> kSaveSignature = {'T', 'F', 'S', 'T', 'A', 'T', 'E', '\n'};
constexpr std::size_t kSavePieceBytes = std::size_t{1} << 20;
constexpr std::size_t kChecksumBytes = sizeof(std::uint32_t);

std::uint32_t continue_crc(std::uint32_t crc, std::span<const std::byte> bytes) {
  if (bytes.empty()) return crc;
  return crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

// What must be the same for a save to be read at all.
std::vector<std::pair<std::string_view, std::uint64_t>> shape_of(const world::World& world) {
  return {{"seed", world.seed},
          {"number of ids", world.npc_count()},
          {"room for spawned NPCs", world.spawn_room},
          {"number of entries under 'people'", world.people.size()},
          {"number of places", world.places.size()},
          {"use of minds", world.minds != nullptr},
          {"use of goals", world.goals != nullptr},
          {"use of species", world.life != nullptr}};
}

// Of the mesh, and of what is laid out on it.
std::uint64_t ground_fingerprint(const world::World& world) {
  const nav::MeshData& mesh = world.mesh->data();
  std::uint64_t hash = 0;
  const auto add = [&](const auto& plain) {
    hash = hash_bytes(std::as_bytes(std::span(plain)), hash);
  };
  static_assert(sizeof(nav::Edge) == 16 && sizeof(nav::GroundPoint) == 16, "they have no padding");
  add(mesh.first_edge);
  add(mesh.edges);
  add(mesh.first_triangle);
  add(mesh.triangles);
  add(mesh.links);
  add(world.homes);
  for (const world::Place& place : world.places) add(std::span(&place.ground, 1));
  return hash;
}

std::uint64_t trees_fingerprint(const world::World& world) {
  std::uint64_t hash = behaviour::fingerprint(world.program);
  for (const std::string& name : world.templates) hash = combine(hash, purpose(name));
  return hash;
}

// Enough of a program to find its templates, texts and attributes by name.
void serialize_names(std::vector<std::string>& templates, behaviour::Code& code,
                     StateStream& stream) {
  using behaviour::Type;
  stream.fields(templates, code.texts, code.initial_attributes);
  stream.require(!code.texts.empty(), "the list of texts");
  serialize_entries(code.attributes, stream, [&](std::string& name, behaviour::Slot& slot) {
    stream.field_within(slot.type.base, Type::Base::kAny, Type::Base::kStruct, "a type");
    stream.fields(name, slot.type.list, slot.cells, slot.offset);
    stream.require(slot.cells <= behaviour::kItemsMax + 1 &&
                       slot.offset + slot.bytes() <= code.initial_attributes.size(),
                   "an attribute");
  });
}

// What is gone becomes the first template, or the empty text.
void follow_trees(const std::vector<std::string>& templates, const behaviour::Program& saved,
                  Town& town, Drift& drift) {
  const world::World& world = town.world;
  for (const std::string& name : templates) {
    const auto found = std::ranges::find(world.templates, name);
    drift.tree_ids.push_back(found == world.templates.end() ? 0 : found - world.templates.begin());
  }
  for (const std::string& text : saved.texts()) {
    drift.symbols.push_back(world.program.find_text(text).value_or(behaviour::kNoText));
  }
  town.saved_attributes.emplace(Town::SavedAttributes{saved, {saved, world.program}});
}

}  // namespace

SaveWriter::SaveWriter(const world::World& world, const SaveSink& sink) : sink_(sink) {
  (void)stream_.value(kSaveSignature);
  (void)stream_.value(kStateVersion);
  for (auto [what, value] : shape_of(world)) stream_.fields(value);
  (void)stream_.value(std::array{ground_fingerprint(world), trees_fingerprint(world)});
  // Writing changes nothing.
  serialize_names(const_cast<std::vector<std::string>&>(world.templates),
                  const_cast<behaviour::Code&>(world.program.code()), stream_);
}

void SaveWriter::flush() {
  checksum_ = continue_crc(checksum_, stream_.bytes());
  sink_(stream_.bytes());
  stream_.clear();
}

void SaveWriter::flush_if_full() {
  if (stream_.bytes().size() >= kSavePieceBytes) flush();
}

void SaveWriter::finish() {
  (void)stream_.value(continue_crc(checksum_, stream_.bytes()));
  sink_(stream_.bytes());
}

StateStream open_save(std::span<const std::byte> save, Town& town) {
  StateStream head(save, kStateVersion);
  if (head.value(std::array<char, kSaveSignature.size()>{}) != kSaveSignature) {
    throw DamagedState("this is not the state of a town");
  }
  const auto version = head.value<std::uint32_t>(0);
  if (version == 0 || version > kStateVersion) {
    throw DamagedState(
        fmt::format("the state is of version {}, and this release reads 1 to {}; "
                    "use the release that saved it, or a later one",
                    version, kStateVersion));
  }
  const std::span<const std::byte> sealed = save.first(save.size() - kChecksumBytes);
  if (head.unread_bytes() < kChecksumBytes ||
      continue_crc(0, sealed) != behaviour::load<std::uint32_t>(sealed.data() + sealed.size())) {
    throw DamagedState("the state fails its checksum: it was cut short or altered");
  }

  StateStream frame(sealed.last(head.unread_bytes() - kChecksumBytes), version);
  for (const auto& [what, value] : shape_of(town.world)) {
    if (const auto saved = frame.value<std::uint64_t>(0); saved != value) {
      throw DamagedState(fmt::format("the state is of another world: its {} is {}, and not {}",
                                     what, saved, value));
    }
  }
  Drift drift;
  drift.ground = frame.value<std::uint64_t>(0) != ground_fingerprint(town.world);
  drift.trees = frame.value<std::uint64_t>(0) != trees_fingerprint(town.world);
  std::vector<std::string> templates;
  auto code = std::make_shared<behaviour::Code>();
  serialize_names(templates, *code, frame);
  if (drift.trees) follow_trees(templates, behaviour::Program(std::move(code)), town, drift);
  town.drifted = drift.ground || drift.trees;
  return {sealed.last(frame.unread_bytes()), version, std::move(drift)};
}

std::vector<std::uint64_t> build_fingerprints(const world::World& world) {
  const std::uint64_t built = combine(ground_fingerprint(world), trees_fingerprint(world));
  std::vector<std::uint64_t> fingerprints;
  for (std::uint32_t version = 1; version <= kStateVersion; ++version) {
    fingerprints.push_back(combine(built, version));
  }
  return fingerprints;
}

void reseal_save(std::span<std::byte> save) {
  if (save.size() < kChecksumBytes) return;
  const std::size_t sealed = save.size() - kChecksumBytes;
  behaviour::store(save.data() + sealed, continue_crc(0, save.first(sealed)));
}

}  // namespace townsfolk::sim
