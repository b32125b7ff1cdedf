#pragma once

#include <optional>
#include <string>

#include "server/sim/activity/activities.h"
#include "server/sim/snapshot/snapshot.h"

namespace townsfolk::sim {

// Brings NPCs into the running town and takes them out of it, so that every module hears.
class Population {
 public:
  Population(Town& town, Activities& activities) : town_(town), activities_(activities) {}

  // Adds an NPC like that entry of World::people. Without a position, it is put at the place of its
  // row. Needs Roster::has_room().
  Slot spawn(std::uint32_t entry, std::string name,
             const std::optional<nav::GroundPoint>& position);
  // After a hand-over the NPC lives on in another district, so its trees are not aborted.
  void remove(Slot npc, Entities::Cause cause = Entities::Cause::kOrder);

  // Adds an NPC with the durable state in a snapshot. If that is missing or damaged, the NPC starts
  // afresh at the traveller's position and the result is false. The NPC must not live here already,
  // and a spawned one needs a spare slot.
  bool admit(const Traveller& traveller, const std::function<Snapshot()>& read_state);
  // Gives the durable state of one NPC.
  Traveller pack(Slot npc) const;

 private:
  void enter_afresh(Slot npc, const std::optional<nav::GroundPoint>& position);
  void clear(Slot npc, Entities::Cause cause);

  Town& town_;
  Activities& activities_;
};

}  // namespace townsfolk::sim
