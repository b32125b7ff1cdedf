#pragma once

#include <span>
#include <vector>

#include "server/sim/activity/activity_runner.h"

namespace townsfolk::saved {
class Activities;
class Activity;
}  // namespace townsfolk::saved

namespace townsfolk::sim {

// Saves each NPC's stack with its stations, trees and reservations, and loads it into a town that
// may have changed. An activity goes on undisturbed if its place and its template are as they were.
// Otherwise it starts again, or is dropped if one of them is gone.
class ActivitySection {
 public:
  ActivitySection(Town& town, const Agenda& agenda, Reservations& reservations,
                  BehaviourTrees& trees, const Seats& seats, ActivityStacks& stacks,
                  ActivityRunner& runner);

  void forget(Slot npc) { loaded_[npc] = false; }
  // These two are as in Activities.
  Signal<std::span<const Slot>> placing;
  std::uint32_t undisturbed_count() const { return undisturbed_; }

 private:
  void load(Slot npc, const saved::Activities& in, const SnapshotReader& reader);
  bool load_frame(Slot npc, ActivityId kind, const saved::Activity& in,
                  const SnapshotReader& reader);
  bool load_schedule(Slot npc, const saved::Activity& in, const SnapshotReader& reader);
  void load_top(Slot npc, ActivityId kind, const saved::Activity& in, const SnapshotReader& reader);
  void load_progress(Slot npc, ActivityId kind, const saved::Activity& in,
                     const SnapshotReader& reader);
  std::optional<Station> load_station(Reservations::Holder holder, const saved::Activity& in,
                                      const SnapshotReader& reader);

  void on_entered(std::span<const Slot> npcs, Entry entry);
  void fit_to_capacity(std::span<const Slot> npcs);
  void offer_room(std::span<const Slot> npcs);

  Town& town_;
  const Agenda& agenda_;
  Reservations& reservations_;
  BehaviourTrees& trees_;
  const Seats& seats_;
  ActivityStacks& stacks_;
  ActivityRunner& runner_;
  // Those who have a stack from a snapshot, and have yet to enter.
  std::vector<bool> loaded_;
  std::uint32_t undisturbed_ = 0;
  // Holds one tree at a time while it is loaded.
  SuspendedTree scratch_;
};

}  // namespace townsfolk::sim
