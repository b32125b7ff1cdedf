#pragma once

#include <absl/container/btree_map.h>

#include "server/sim/activity/activities.h"
#include "server/sim/modules/minds/memories.h"

namespace townsfolk::sim {

// Keeps NPCs away from the places where they took fright, or to which they found no way. An NPC
// whose row leads there takes another place of that tag, or else waits at home. That wait is an
// activity. A row that is not interruptible is followed all the same.
class Avoidance {
 public:
  Avoidance(MindPool& pool, const Memories& memories, Activities& activities, const Agenda& agenda,
            const Reservations& reservations);

  // Gives the memory for which the NPC avoids the place, or null.
  const memory::MemoryCell* reason_to_avoid(const Mind& mind, PlaceId place) const;
  // Whether the NPC still avoids the spot where this scene happened.
  bool is_shunned(const Mind& mind, const memory::MemoryCell& scene) const;
  // Gives the town's age until which a fright now would make the NPC avoid the spot. That is when a
  // memory with the strength of the fear would be forgotten. Recalls do not make it later.
  double end_of_shunning_s(const Mind& mind, float fear) const;

  // Call it for an NPC that may have gained a reason to avoid a place.
  void review(const Mind& mind);
  // The NPC, which need not have a mind, has found no way to the place.
  void remember_no_way(Slot npc, PlaceId place);
  // Call it after rows have begun and before the crowd moves, so that nobody takes a step towards a
  // place that it avoids.
  void advance();
  // Fits what was loaded for the NPC to its activities and its row.
  void mend(Slot npc);
  void remove(Slot npc) { avoiders_.erase(npc); }

 private:
  // An NPC that may have a place to avoid.
  struct Avoider {
    // The last place of its row that it had no reason to avoid.
    PlaceId checked = world::kNoPlace;
    // The place that it keeps away from, while it waits.
    PlaceId avoided = world::kNoPlace;

    void serialize(StateStream& stream) { stream.fields(checked, avoided); }
  };

  void add_section();
  bool avoids_any_place(const Mind& mind) const;
  bool must_check_row(Slot npc, const Avoider& avoider) const;
  // Gives false once the NPC has nothing left to avoid.
  bool check_row(const Mind& mind, Avoider& avoider);
  void check_wait(Slot npc, Avoider& avoider);
  void turn_away(const Mind& mind, Avoider& avoider, PlaceId place,
                 const memory::MemoryCell& reason);

  MindPool& pool_;
  Town& town_;
  const Memories& memories_;
  Activities& activities_;
  const Agenda& agenda_;
  const Reservations& reservations_;
  ActivityId wait_;
  absl::btree_map<Slot, Avoider> avoiders_;
};

}  // namespace townsfolk::sim
