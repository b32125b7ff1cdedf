#include "server/sim/modules/director/npc_control.h"

#include "server/sim/module/order_checks.h"
#include "server/sim/module/population.h"

namespace townsfolk::sim {
namespace {

constexpr float kHeldArrivalM = 0.1F;
constexpr const char* kHeldStatus = "held by the game";

}  // namespace

NpcControl::NpcControl(const Services& services)
    : town_(services.town),
      trees_(services.trees),
      activities_(services.activities),
      population_(services.population),
      holding_(activities_.add_kind({.name = "hold",
                                     .priority = kHoldPriority,
                                     .interrupts = ActivityKind::Interrupts::kAnyone,
                                     .survives_calendar_jump = true})) {
  town_.entities.set_control(EntityKind::kNpc, *this);
}

BodyControl::State NpcControl::state(Slot npc) const {
  return {.place = town_.world.places[town_.stations.place(npc)].name,
          .held = activities_.has(npc, holding_),
          .moving = town_.crowd.state(npc) > nav::MoveState::kStanding,
          .stranded = activities_.step(npc) == Step::kStranded || trees_.is_stranded(npc),
          .absent = activities_.is_absent(npc)};
}

void NpcControl::remove(Slot npc) { population_.remove(npc); }

void NpcControl::hold(Slot npc) {
  activities_.start(npc, holding_, {.status = kHeldStatus, .cause = "the game's hold"});
}

void NpcControl::set_goal(Slot npc, const std::optional<nav::WalkGoal>& goal) {
  const proto::NameId animation = town_.entities.doing(npc).animation;
  activities_.start(npc, holding_, {.goal = goal, .status = kHeldStatus});
  town_.entities.set_animation(npc, animation);
}

absl::Status NpcControl::move(Slot npc, glm::vec3 to, float pace) {
  const absl::StatusOr<nav::GroundPoint> ground = checked_ground(town_, "to", to);
  if (ground.ok()) set_goal(npc, {{.point = *ground, .arrive_m = kHeldArrivalM, .pace = pace}});
  return ground.status();
}

absl::Status NpcControl::teleport(Slot npc, glm::vec3 to) {
  const absl::StatusOr<nav::GroundPoint> ground = checked_ground(town_, "to", to);
  if (!ground.ok()) return ground.status();
  town_.teleport(npc, *ground);
  stop(npc);
  return absl::OkStatus();
}

void NpcControl::face(Slot npc, glm::vec2 point) {
  town_.crowd.face(npc, point - nav::xz(town_.position(npc).position));
}

}  // namespace townsfolk::sim
