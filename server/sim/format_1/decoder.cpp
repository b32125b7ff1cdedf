#include "server/sim/format_1/decoder.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <utility>

#include "base/random.h"
#include "cognition/behaviour/fingerprint.h"
#include "cognition/behaviour/soundness.h"

namespace townsfolk::sim::format_1 {
namespace {

constexpr float kPositionMaxM = 4 * nav::kLevelExtentMaxM;

// Of the mesh, and of what is laid out on it.
std::uint64_t stored_ground_fingerprint(const world::World& world) {
  const nav::MeshData& mesh = world.mesh->data();
  std::uint64_t hash = 0;
  const auto add = [&](const auto& plain) {
    hash = hash_bytes(std::as_bytes(std::span(plain)), hash);
  };
  add(mesh.first_edge);
  add(mesh.edges);
  add(mesh.first_triangle);
  add(mesh.triangles);
  add(mesh.links);
  add(world.homes);
  for (const world::Place& place : world.places) add(std::span(&place.ground, 1));
  return hash;
}

std::uint64_t stored_trees_fingerprint(const world::World& world) {
  std::uint64_t hash = behaviour::fingerprint(world.program);
  for (const std::string& name : world.templates) hash = combine(hash, purpose(name));
  return hash;
}

}  // namespace

Decoder::Decoder(std::span<const std::byte> stored, SnapshotWriter& out)
    : ByteReader(stored), writer(out) {}

void Decoder::read_head_of_save() {
  const std::array<std::pair<std::string_view, std::uint64_t>, 8> shape = {
      {{"seed", world.seed},
       {"number of ids", world.npc_count()},
       {"room for spawned NPCs", world.spawn_room},
       {"number of entries under 'people'", world.people.size()},
       {"number of places", world.places.size()},
       {"use of minds", world.minds != nullptr},
       {"use of goals", world.goals != nullptr},
       {"use of species", world.life != nullptr}}};
  for (const auto& [what, value] : shape) {
    if (const auto stored = read<std::uint64_t>(); stored != value) {
      throw DamagedState(fmt::format("the state is of another world: its {} is {}, and not {}",
                                     what, stored, value));
    }
  }
  same_ground_ = read<std::uint64_t>() == stored_ground_fingerprint(world);
  same_trees_ = read<std::uint64_t>() == stored_trees_fingerprint(world);
  list([&] { templates_.push_back(text()); });
  list([&] { texts_.push_back(text()); });
  layout_.emplace(world.program, texts_, *this);
}

void Decoder::require_same_build(std::uint64_t build) {
  constexpr std::uint64_t kVersion = 1;
  if (build != combine(combine(stored_ground_fingerprint(world), stored_trees_fingerprint(world)),
                       kVersion)) {
    throw DamagedState("the NPC comes from a server that builds the level or the trees otherwise");
  }
  templates_ = world.templates;
  texts_.assign(world.program.texts().begin(), world.program.texts().end());
  layout_.emplace(world.program);
}

proto::Tick Decoder::tick() {
  constexpr proto::Tick kTicksMax = proto::Tick{1} << 60;
  return within<std::int64_t>(-kTicksMax, kTicksMax, "a tick");
}

glm::vec3 Decoder::position() {
  const auto metres = [&] { return within<float>(-kPositionMaxM, kPositionMaxM, "a position"); };
  return {metres(), metres(), metres()};
}

world::PlaceId Decoder::place() { return below<std::uint32_t>(world.places.size(), "a place"); }

world::PlaceId Decoder::place_or_none() {
  const auto stored = read<std::uint32_t>();
  require(stored == kNone || stored < world.places.size(), "a place");
  return stored == kNone ? world::kNoPlace : stored;
}

std::optional<nav::GroundPoint> Decoder::ground_or_none() {
  const nav::GroundPoint point{position(), read<std::uint32_t>()};
  if (point.polygon == kNone) return std::nullopt;
  if (!same_ground_) return world.mesh->nearest(point.position, 4 * kPositionMaxM);
  require(point.polygon < world.mesh->polygon_count(), "a point on the ground");
  return point;
}

nav::GroundPoint Decoder::ground() {
  const std::optional<nav::GroundPoint> point = ground_or_none();
  require(point.has_value(), "a point on the ground");
  return *point;
}

nav::WalkGoal Decoder::goal() { return {ground(), read<float>(), read<float>(), read<float>()}; }

behaviour::TreeId Decoder::current_tree(std::size_t stored) const {
  require(stored < templates_.size(), "a template");
  return writer.index().tree(templates_[stored]).value_or(0);
}

behaviour::TreeId Decoder::tree() { return current_tree(read<std::uint16_t>()); }

behaviour::Invocation Decoder::invocation() {
  behaviour::Invocation stored{tree()};
  const std::span<const std::byte> parameters = byte_list();
  if (same_trees_) stored.frame.assign(parameters.begin(), parameters.end());
  require(behaviour::is_sound(world.program, stored), "a parameter of a template");
  return stored;
}

saved::TreeState Decoder::tree_state(behaviour::TreeId tree) {
  const std::span<const std::byte> state = byte_list();
  saved::TreeState out;
  out.set_tree(writer.tree(tree));
  if (!same_trees_) return out;
  require(state.size() == world.program.state_bytes(tree) &&
              behaviour::is_sound_state(world.program, tree, state.data()),
          "a running tree");
  writer.write(tree, state.data(), out);
  return out;
}

// Version 1 stored 0 for no activity, or else a template's number plus 1.
std::uint32_t Decoder::activity() {
  const auto stored = read<std::uint16_t>();
  return stored == 0 ? 0 : writer.tree(current_tree(stored - 1));
}

// The fingerprint of the trees covers the list of animations, which a save does not hold.
std::uint32_t Decoder::animation() {
  const auto stored = read<std::uint16_t>();
  if (stored == 0 || !same_trees_) return 0;
  require(stored < world.program.animations().size(), "an animation");
  return writer.animation(stored);
}

std::uint32_t Decoder::expression() {
  return writer.name(one_of<std::uint16_t>(names.expressions, "an expression"));
}

std::uint32_t Decoder::symbol() { return writer.name(one_of<std::uint32_t>(texts_, "a text")); }

saved::Doing Decoder::doing() {
  saved::Doing out;
  out.set_activity(activity());
  out.set_animation(animation());
  out.set_start_tick(tick());
  const auto emotion_plus_one = within<std::uint8_t>(0, kEmotions.size(), "an emotion");
  if (emotion_plus_one > 0) out.set_emotion(writer.name(kEmotions[emotion_plus_one - 1]));
  out.set_expression(expression());
  out.set_intensity(read<std::uint8_t>());
  return out;
}

void Decoder::write_attributes(std::span<const std::byte> stored, SavedValues& out) {
  writer.write_attributes(layout_->convert(stored).data(), out);
}

}  // namespace townsfolk::sim::format_1
