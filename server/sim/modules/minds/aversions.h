#pragma once

#include <absl/container/btree_map.h>

#include "server/sim/module/module.h"
#include "server/sim/modules/minds/memories.h"

namespace townsfolk::sim {

// Keeps NPCs from the places where they took fright, or to which they found no way. One whose row
// leads there takes another place of that tag, or else waits at home. A row that is not
// interruptible comes first.
class Aversions {
 public:
  Aversions(const Services& services, MindPool& pool, const Memories& memories)
      : services_(services), pool_(pool), memories_(memories) {}

  // Call it for one who may have gained such a memory.
  void review(const Mind& mind);
  void find_no_way(Mind& mind, PlaceId place);
  // After rows have begun and before anyone moves, so that no step is taken towards the place.
  void advance();

  // One who waits is borrowed as if for a conversation, and may be taken for one.
  bool is_waiting(NpcId npc) const;
  void stop_waiting(NpcId npc);
  void forget(NpcId npc) { wary_.erase(npc); }

  void serialize_shared(StateStream& state);
  void carry_traveller(NpcId npc, StateStream& state);

 private:
  struct Wary {
    // The last place that it found no fault with.
    PlaceId cleared = world::kNoPlace;
    // While it waits: what it keeps away from, and its turn in its schedule.
    PlaceId avoided = world::kNoPlace;
    std::int64_t turn = 0;

    void serialize(StateStream& state) { state.fields(cleared, avoided, turn); }
  };

  // Says whether it still has anything to avoid.
  bool check_row(const Mind& mind, Wary& wary);
  void check_what_was_read(NpcId npc, const StateStream& state) const;
  void check_wait(const Mind& mind, Wary& wary);
  void turn_aside(const Mind& mind, Wary& wary, PlaceId place, const memory::Cell& reason);

  const Services& services_;
  MindPool& pool_;
  const Memories& memories_;
  absl::btree_map<NpcId, Wary> wary_;
};

}  // namespace townsfolk::sim
