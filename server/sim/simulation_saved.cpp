// The whole state of a town: its hash, its saves and its records all come from here.
#include <cmath>
#include <string_view>
#include <utility>

#include "cognition/behaviour/code.h"
#include "server/sim/simulation_parts.h"
#include "server/sim/snapshot/save_frame.h"

namespace townsfolk::sim {
namespace {

// Shows that a part was read to its very end.
void serialize_end_mark(StateStream& stream) {
  constexpr std::uint32_t kEndMark = 0x2e444e45;
  stream.require(stream.value(kEndMark) == kEndMark, "the length of a part of the state");
}

// Lists and structs are left out.
void describe_attributes(const behaviour::Program& program, const std::byte* attributes,
                         NpcRecord& record) {
  behaviour::ValueArena arena;
  for (const auto& [name, slot] : program.code().attributes) {
    const behaviour::Value value = behaviour::read_slot(slot, attributes + slot.offset, arena);
    if (value.is_number()) record.attributes.push_back({"tree", name, value.number()});
    if (value.kind == behaviour::Value::Kind::kText) {
      record.attributes.push_back({"tree", name, std::string_view(program.texts()[value.text()])});
    }
  }
}

}  // namespace

void Simulation::Parts::serialize(StateStream& stream, const std::function<void()>& flush_if_full) {
  town.serialize_shared(stream);
  stream.fields(watched_squares);
  for (const glm::vec3 square : watched_squares) {
    stream.require(std::isfinite(square.x + square.y + square.z), "a watched square");
  }
  town.crowd.serialize_shared(stream);
  town.replicator.serialize_shared(stream);
  seats.serialize_shared(stream);
  agenda.serialize_shared(stream);
  nearby.serialize_shared(stream);
  shows.serialize_shared(stream);
  trees.serialize_shared(stream);
  greetings.serialize_shared(stream);
  activities.serialize_shared(stream);
  const std::vector<NpcId> living = town.roster.living();
  for (const NpcId npc : living) {
    town.crowd.serialize(npc, stream);
    town.stations.serialize(npc, stream);
    town.replicator.serialize(npc, stream);
    seats.serialize(npc, stream);
    agenda.serialize(npc, stream);
    trees.serialize(npc, stream);
    activities.serialize(npc, stream);
    flush_if_full();
  }
  serialize_end_mark(stream);
  for (const auto& module : modules) {
    module->serialize_shared(stream);
    for (const NpcId npc : living) {
      module->serialize(npc, stream);
      flush_if_full();
    }
    serialize_end_mark(stream);
  }
}

void Simulation::Parts::serialize_decisions(StateStream& stream,
                                            const std::function<void()>& flush_if_full) {
  for (const NpcId npc : town.roster.living()) {
    town.decisions.serialize(*world, npc, stream);
    flush_if_full();
  }
}

void Simulation::Parts::restore(std::span<const std::byte> save) {
  StateStream stream = open_save(save, town);
  serialize(stream, [] {});
  serialize_decisions(stream, [] {});
  stream.require(stream.unread_bytes() == 0, "the length of the state");
  mark_watched();
  town.restoring = false;
  town.trace_events.clear();
  town.notes.clear();
  for (const auto& module : modules) module->restored(stream);
  reload_report.kept = reload_report.undisturbed = town.roster.living_count();
}

Simulation::Simulation(std::shared_ptr<const world::World> world, Options options,
                       std::span<const std::byte> save)
    : parts_(std::make_unique<Parts>(std::move(world), std::move(options), nullptr, true)) {
  parts_->arena.execute([&] { parts_->restore(save); });
  if (!parts_->town.drifted) {
    show_everyone();
    return;
  }
  parts_ = std::make_unique<Parts>(parts_->world, parts_->options, parts_.get());
  parts_->reload_report.lines.emplace_back(
      "this release builds the level or the templates differently from the one that saved the "
      "town, so walks and activities start again");
}

void Simulation::save(const SaveSink& sink) const {
  SaveWriter writer(world(), sink);
  const auto flush_if_full = [&] { writer.flush_if_full(); };
  parts_->serialize(writer.stream(), flush_if_full);
  parts_->serialize_decisions(writer.stream(), flush_if_full);
  writer.finish();
}

std::uint64_t Simulation::state_hash() const {
  constexpr std::size_t kHashedAtOnceBytes = 16'384;
  StateStream stream;
  std::uint64_t hash = world().seed;
  parts_->serialize(stream, [&] {
    if (stream.bytes().size() >= kHashedAtOnceBytes) hash = stream.drain_into(hash);
  });
  return stream.drain_into(hash);
}

void Simulation::visit_records(const RecordVisitor& visit) const {
  const Town& town = parts_->town;
  const world::World& rules = town.world;
  NpcRecord record;
  for (const NpcId npc : town.roster.living()) {
    const PlaceId home = town.roster.home(npc);
    const proto::NameId activity = town.replicator.doing(npc).activity;
    record.id = town.roster.id_of(npc);
    record.name = town.roster.name_of(npc);
    record.role = rules.roles[town.roster.group_of(npc).role];
    record.home = home == world::kNoPlace ? std::string_view() : rules.places[home].name;
    record.activity = activity == 0 ? std::string_view() : rules.templates[activity - 1];
    record.position = town.position(npc).position;
    record.indoors = town.replicator.indoors(npc);
    record.attributes.clear();
    describe_attributes(rules.program, parts_->trees.attributes_of(npc), record);
    for (const auto& module : parts_->modules) module->describe(npc, record);
    visit(record);
  }
  for (const auto& module : parts_->modules) module->visit_records(visit);
}

}  // namespace townsfolk::sim
