#pragma once

#include "server/sim/activity/activities.h"
#include "server/sim/module/module.h"

namespace townsfolk::sim {

// Sends an NPC out of the town, through the door of its home, while its `present` is false.
class Presence {
 public:
  explicit Presence(const Services& services);

  bool concerns(Slot npc) const { return condition_of(npc) != behaviour::kNoCondition; }
  // True on its way out too.
  bool is_absent(Slot npc) const { return activities_.has(npc, absence_); }
  // Gives true if the NPC has set out to leave, or has come back.
  bool review(Slot npc, Travel travel);

 private:
  behaviour::ConditionId condition_of(Slot npc) const { return town_.roster.group_of(npc).present; }
  std::string reason(Slot npc) const;
  void send_home(Slot npc, Travel travel);

  Town& town_;
  Activities& activities_;
  Conditions& conditions_;
  ActivityId absence_;
  std::uint32_t absent_count_ = 0;
};

}  // namespace townsfolk::sim
