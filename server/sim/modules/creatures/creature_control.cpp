#include "server/sim/modules/creatures/creature_control.h"

#include <fmt/core.h>

#include <algorithm>

namespace townsfolk::sim::creatures {
namespace {

constexpr float kOutsideHabitatMaxM = 2;
constexpr float kHeldReachM = 0.15F;
// Steering treats a much slower body as standing.
constexpr float kHeldSpeedMinMS = 0.1F;

// Gives the nearest point to `to` in the habitat, unless that is too far away horizontally. Height
// is ignored, since a point that is picked on a map has none.
std::optional<nav::GroundPoint> point_in(const world::Habitat& habitat, const nav::Mesh& mesh,
                                         glm::vec3 to) {
  const nav::GroundPoint point = habitat.settle(mesh, to);
  if (nav::xz_length(nav::xz(point.position - to)) > kOutsideHabitatMaxM) return std::nullopt;
  return point;
}

}  // namespace

BodyControl::State CreatureControl::state(Slot slot) const {
  const Body& body = ecosystem_.bodies.of(slot);
  return {.place = ecosystem_.habitat_of(slot).name,
          .held = body.held,
          .moving = body.held ? body.aim == Aim::kPoint : body.aim != Aim::kHover,
          .stranded =
              body.held && ecosystem_.creatures[slot].task_status == behaviour::Status::kFailure};
}

void CreatureControl::remove(Slot slot) {
  town_.note(slot, "removed");
  ecosystem_.remove(slot, LossCause::kRemoved);
}

void CreatureControl::wake_tree(Slot slot) {
  ecosystem_.creatures[slot].wake_tick = town_.tick;
  ecosystem_.alarms.set(slot, town_.tick);
}

void CreatureControl::hold(Slot slot) {
  thinking_.stop_tree(slot);
  town_.entities.set_activity(slot, 0, town_.tick);
  town_.entities.set_feeling(slot, {});
  Body& body = ecosystem_.bodies.of(slot);
  body.held = true;
  body.courts = false;
  stop(slot);
}

void CreatureControl::release(Slot slot) {
  stop(slot);
  town_.entities.set_animation(slot, 0);
  ecosystem_.bodies.of(slot).held = false;
  ecosystem_.alarms.set(slot, town_.tick);
}

Body& CreatureControl::halt(Slot slot) {
  Body& body = ecosystem_.bodies.of(slot);
  body.position = ecosystem_.position(slot);
  body.tick = static_cast<std::uint32_t>(town_.tick);
  body.velocity_m_s = {};
  town_.entities.mark_moved(slot);
  if (ecosystem_.species_of(slot).medium == world::Medium::kGround) {
    const auto ground = town_.mesh.nearest(body.position, kOutsideHabitatMaxM);
    if (ground) body.polygon = ground->polygon;
  }
  return body;
}

// A creature on a link keeps its aim, and goes on along the link when it is released.
void CreatureControl::stop(Slot slot) {
  if (!ecosystem_.creatures[slot].is_under_way())
    ecosystem_.end_task(slot, behaviour::Status::kSuccess);
  halt(slot);
}

absl::Status CreatureControl::move(Slot slot, glm::vec3 to, float pace) {
  if (ecosystem_.creatures[slot].is_under_way()) {
    return absl::FailedPreconditionError(
        fmt::format("creature {} is on a link between habitats; teleport it into one first",
                    town_.entities.id_of(slot)));
  }
  const world::Habitat& habitat = ecosystem_.habitat_of(slot);
  const std::optional<nav::GroundPoint> point = point_in(habitat, town_.mesh, to);
  if (!point) {
    return absl::InvalidArgumentError(
        fmt::format("creature {} cannot leave its habitat {}; give a point inside it",
                    town_.entities.id_of(slot), world::quote(habitat.name)));
  }
  Creature& creature = ecosystem_.creatures[slot];
  creature.task = Task::kGoing;
  creature.task_status = behaviour::Status::kRunning;
  Body& body = ecosystem_.bodies.of(slot);
  body.aim = Aim::kPoint;
  body.speed_m_s = std::max(ecosystem_.species_of(slot).speed_m_s * pace, kHeldSpeedMinMS);
  body.reach_m = kHeldReachM;
  ecosystem_.aim_at(slot, point->position);
  return absl::OkStatus();
}

absl::Status CreatureControl::teleport(Slot slot, glm::vec3 to) {
  const world::Species& kind = ecosystem_.species_of(slot);
  std::optional<nav::GroundPoint> nearest;
  world::HabitatId habitat = 0;
  const auto gap_m = [&](const nav::GroundPoint& one) {
    return nav::distance_between(one.position, to);
  };
  for (const world::HabitatId each : kind.range) {
    const auto point = point_in(ecosystem_.rules.habitats[each], town_.mesh, to);
    if (!point || (nearest && gap_m(*point) >= gap_m(*nearest))) continue;
    nearest = point;
    habitat = each;
  }
  if (!nearest) {
    return absl::InvalidArgumentError(
        fmt::format("that point is in no habitat of the species {}; give a point inside one",
                    world::quote(kind.name)));
  }
  ecosystem_.enter_habitat(slot, habitat);
  stop(slot);
  Body& body = ecosystem_.bodies.of(slot);
  body.position = nearest->position;
  body.polygon = nearest->polygon;
  town_.entities.mark_teleported(slot);
  return absl::OkStatus();
}

void CreatureControl::face(Slot slot, glm::vec2 point) {
  Body& body = halt(slot);
  const glm::vec2 gap = point - nav::xz(body.position);
  if (nav::xz_length(gap) > 0.001F) body.facing = gap / nav::xz_length(gap);
}

}  // namespace townsfolk::sim::creatures
