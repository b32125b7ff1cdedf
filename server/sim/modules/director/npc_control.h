#pragma once

#include <optional>

#include "server/sim/activity/activities.h"
#include "server/sim/entity/body_control.h"
#include "server/sim/module/module.h"

namespace townsfolk::sim {

// Carries out what the game asks of an NPC's body. A hold is an activity above all others.
class NpcControl final : public BodyControl {
 public:
  explicit NpcControl(const Services& services);

  State state(Slot npc) const override;
  void remove(Slot npc) override;
  void wake_tree(Slot npc) override { trees_.rouse(npc); }
  void hold(Slot npc) override;
  void release(Slot npc) override { activities_.end(npc, holding_); }
  void stop(Slot npc) override { set_goal(npc, std::nullopt); }
  absl::Status move(Slot npc, glm::vec3 to, float pace) override;
  absl::Status teleport(Slot npc, glm::vec3 to) override;
  void face(Slot npc, glm::vec2 point) override;

 private:
  // Replaces the hold's walk, and keeps its animation.
  void set_goal(Slot npc, const std::optional<nav::WalkGoal>& goal);

  Town& town_;
  BehaviourTrees& trees_;
  Activities& activities_;
  Population& population_;
  ActivityId holding_;
};

}  // namespace townsfolk::sim
