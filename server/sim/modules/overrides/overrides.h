#pragma once

#include <string>
#include <vector>

#include "server/sim/activity/activities.h"
#include "server/sim/module/module.h"

namespace townsfolk::saved {
class Override;
}

namespace townsfolk::sim {

// Runs the first of the world's overrides that holds for an NPC and can take it, as an activity
// above its schedule.
class Overrides {
 public:
  explicit Overrides(const Services& services);

  // Whether an override holds for the NPC, so that a change of its row or activity may matter.
  bool concerns(Slot npc) const { return states_[npc].wanted != kNone; }
  // Gives true if an override has taken the NPC, or has let it go.
  bool review(Slot npc, Travel travel);
  // For one who is absent. Gives true if an override had it.
  bool forget(Slot npc);
  // Lists those who found no way, and has them look again at their next review.
  std::vector<Slot> forget_no_ways();
  // Lists those for whom an override holds that has not taken them.
  std::vector<Slot> list_untaken() const;
  // Lists those whose share of a spread has just passed.
  std::span<const Slot> take_due();

 private:
  // An index into World::overrides, or one of these two.
  using Index = std::uint8_t;
  static constexpr Index kNone = 255;
  // A reload has removed or changed the override that runs.
  static constexpr Index kStale = 254;

  struct State {
    Index wanted = kNone;
    Index running = kNone;
    // A bit for each override to whose place no way led.
    std::uint64_t no_way = 0;
  };

  bool holds(Index index, Slot npc);
  Index first_that_holds(Slot npc);
  void want(Slot npc, Index index, Travel travel);
  // Tries the overrides from the first that holds up to `end`.
  bool take_from(Slot npc, Index first, Index end, Travel travel);
  bool try_to_take(Slot npc, Index index, Travel travel);
  bool may_stay(Slot npc, Travel travel);
  PlaceId place_with_party(Slot npc, Index index);
  void give_up(Slot npc);
  void note_no_way(Slot npc, Index index);
  void release(Slot npc, Travel travel);
  void set_running(Slot npc, Index index);
  void load(Slot npc, const saved::Override& in, const SnapshotReader& reader);
  void add_section();
  void add_metrics(std::vector<Metric>& metrics) const;

  Town& town_;
  const std::vector<world::Override>& rules_;
  const Agenda& agenda_;
  Reservations& reservations_;
  Activities& activities_;
  Conditions& conditions_;
  ActivityId kind_;
  // What `explain` gives as the cause, and how many NPCs each has, by override.
  std::vector<std::string> causes_;
  std::vector<std::uint32_t> counts_;
  std::vector<State> states_;
  // On while an NPC waits for its share of the wanted override's spread.
  Alarms alarms_;
  std::vector<Slot> due_;
  // False only if no state has a bit in `no_way`.
  bool may_have_no_ways_ = false;
};

}  // namespace townsfolk::sim
