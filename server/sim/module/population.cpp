#include "server/sim/module/population.h"

#include "server/sim/snapshot/reader.h"
#include "server/sim/town/town_snapshot.h"

namespace townsfolk::sim {

Slot Population::spawn(std::uint32_t entry, std::string name,
                       const std::optional<nav::GroundPoint>& position) {
  const Slot npc = town_.roster.admit(town_.roster.issue_id().value(), entry, std::move(name));
  town_.add_entity(npc, Entities::Cause::kOrder);
  enter_afresh(npc, position);
  return npc;
}

void Population::enter_afresh(Slot npc, const std::optional<nav::GroundPoint>& position) {
  town_.place(npc, position);
  town_.note(npc, "spawned");
  town_.hooks.entered({&npc, 1}, position ? Entry::kSpawnInPlace : Entry::kSpawn);
}

void Population::clear(Slot npc, Entities::Cause cause) {
  using enum Activities::Ending;
  town_.hooks.leaving(npc);
  activities_.remove(npc, cause == Entities::Cause::kHandOver ? kDropTrees : kAbortTrees);
  town_.crowd.set_present(npc, false);
  town_.entities.remove(npc, cause);
  town_.decisions.clear(npc);
}

void Population::remove(Slot npc, Entities::Cause cause) {
  clear(npc, cause);
  town_.note(npc, "removed");
  town_.roster.remove(npc);
}

Traveller Population::pack(Slot npc) const {
  Traveller traveller{.id = town_.roster.id_of(npc),
                      .tick = town_.tick,
                      .entry = town_.roster.group_of(npc).entry,
                      .name = town_.roster.name_of(npc),
                      .position = town_.position(npc).position,
                      .build = kSaveVersion};
  TownSnapshot(town_, {Sections::Scope::kNpcs, {&npc, 1}})
      .write([&](std::span<const std::byte> piece) {
        traveller.state.insert(traveller.state.end(), piece.begin(), piece.end());
      });
  return traveller;
}

bool Population::admit(const Traveller& traveller, const std::function<Snapshot()>& read_state) {
  const Slot npc = town_.roster.admit(traveller.id, traveller.entry, traveller.name);
  town_.add_entity(npc, Entities::Cause::kHandOver);
  try {
    const Snapshot snapshot = read_state();
    SnapshotReader reader(town_.index, snapshot);
    reader.require(snapshot.is_complete, "the state of an NPC");
    town_.sections.load(reader, Sections::Scope::kNpcs, town_.roster.only({&npc, 1}));
  } catch (const DamagedState&) {
    clear(npc, Entities::Cause::kHandOver);
    town_.add_entity(npc, Entities::Cause::kHandOver);
    enter_afresh(npc, town_.nearest_ground(traveller.position));
    return false;
  }
  town_.hooks.entered({&npc, 1}, Entry::kHandOver);
  activities_.deliver_events();
  return true;
}

}  // namespace townsfolk::sim
