// The whole state of a town: its hash, its saves and its records all come from here.
#include <cmath>
#include <string_view>
#include <utility>

#include "cognition/behaviour/code.h"
#include "server/sim/save_frame.h"
#include "server/sim/simulation_parts.h"

namespace townsfolk::sim {
namespace {

// Shows that a part was read to its very end.
void carry_end_mark(StateStream& stream) {
  constexpr std::uint32_t kEndMark = 0x2e444e45;
  stream.require(stream.pass(kEndMark) == kEndMark, "the length of a part of the state");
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

void Simulation::Parts::carry_state(StateStream& stream, const std::function<void()>& breathe) {
  town.carry_shared_state(stream);
  stream.carry(watched_squares);
  for (const glm::vec3 square : watched_squares) {
    stream.require(std::isfinite(square.x + square.y + square.z), "a watched square");
  }
  town.crowd.carry_shared_state(stream);
  town.publisher.carry_shared_state(stream);
  seats.carry_shared_state(stream);
  agenda.carry_shared_state(stream);
  nearby.carry_shared_state(stream);
  shows.carry_shared_state(stream);
  minds.carry_shared_state(stream);
  greetings.carry_shared_state(stream);
  errands.carry_shared_state(stream);
  const std::vector<NpcId> living = town.roster.living();
  for (const NpcId npc : living) {
    town.crowd.carry_state(npc, stream);
    town.stations.carry_state(npc, stream);
    town.publisher.carry_state(npc, stream);
    seats.carry_state(npc, stream);
    agenda.carry_state(npc, stream);
    minds.carry_state(npc, stream);
    errands.carry_state(npc, stream);
    breathe();
  }
  carry_end_mark(stream);
  for (const auto& faculty : faculties) {
    faculty->carry_shared_state(stream);
    for (const NpcId npc : living) {
      faculty->carry_state(npc, stream);
      breathe();
    }
    carry_end_mark(stream);
  }
}

void Simulation::Parts::carry_decisions(StateStream& stream, const std::function<void()>& breathe) {
  for (const NpcId npc : town.roster.living()) {
    town.decisions.carry_state(*world, npc, stream);
    breathe();
  }
}

void Simulation::Parts::restore(std::span<const std::byte> save) {
  StateStream stream = open_save(save, town);
  carry_state(stream, [] {});
  carry_decisions(stream, [] {});
  stream.require(stream.unread_bytes() == 0, "the length of the state");
  mark_watched();
  town.restoring = false;
  town.happenings.clear();
  town.notes.clear();
  for (const auto& faculty : faculties) faculty->restored(stream);
  turnover.kept = turnover.undisturbed = town.roster.living_count();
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
  parts_->turnover.lines.emplace_back(
      "this release builds the level or the templates differently from the one that saved the "
      "town, so walks and activities start again");
}

void Simulation::save(const SaveSink& sink) const {
  SaveWriter writer(world(), sink);
  const auto breathe = [&] { writer.breathe(); };
  parts_->carry_state(writer.stream(), breathe);
  parts_->carry_decisions(writer.stream(), breathe);
  writer.finish();
}

std::uint64_t Simulation::state_hash() const {
  constexpr std::size_t kHashedAtOnceBytes = 16'384;
  StateStream stream;
  std::uint64_t hash = world().seed;
  parts_->carry_state(stream, [&] {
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
    const proto::NameId activity = town.publisher.doing(npc).activity;
    record.id = town.roster.id_of(npc);
    record.name = town.roster.name_of(npc);
    record.role = rules.roles[town.roster.group_of(npc).role];
    record.home = home == world::kNoPlace ? std::string_view() : rules.places[home].name;
    record.activity = activity == 0 ? std::string_view() : rules.templates[activity - 1];
    record.position = town.position(npc).position;
    record.indoors = town.publisher.indoors(npc);
    record.attributes.clear();
    describe_attributes(rules.program, parts_->minds.attributes_of(npc), record);
    for (const auto& faculty : parts_->faculties) faculty->describe(npc, record);
    visit(record);
  }
  for (const auto& faculty : parts_->faculties) faculty->visit_records(visit);
}

}  // namespace townsfolk::sim
