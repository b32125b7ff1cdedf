#include "server/sim/modules/creatures/control.h"

#include <fmt/core.h>

#include <algorithm>

namespace townsfolk::sim::fauna {
namespace {

constexpr float kOutsideHabitatMaxM = 2;
constexpr float kHeldReachM = 0.15F;
// Steering takes a much slower body for one that stands.
constexpr float kHeldSpeedMinMS = 0.1F;

// The nearest point to `to` in the habitat, unless that is too far off on the map. A point on a map
// has no height of its own, so any height will do.
std::optional<nav::GroundPoint> point_in(const world::Habitat& habitat, const nav::Mesh& mesh,
                                         glm::vec3 to) {
  const nav::GroundPoint point = habitat.settle(mesh, to);
  if (nav::xz_length(nav::xz(point.position - to)) > kOutsideHabitatMaxM) return std::nullopt;
  return point;
}

}  // namespace

CreatureInfo Control::info_of(Slot slot) const {
  const Creature& creature = life_.creatures[slot];
  const Body& body = life_.bodies.of(slot);
  const bool moving = body.held ? body.aim == Aim::kPoint : body.aim != Aim::kHover;
  return {.id = creature.id,
          .role = life_.kind_of(slot).role,
          .activity = creature.doing.activity,
          .habitat = life_.habitat_of(slot).name,
          .position = life_.position(slot),
          .facing = body.facing,
          .held = body.held,
          .moving = moving,
          .stranded = body.held && creature.task_status == behaviour::Status::kFailure};
}

std::optional<CreatureInfo> Control::find(proto::NpcId id) const {
  const std::optional<Slot> slot = life_.find(id);
  return slot ? std::optional(info_of(*slot)) : std::nullopt;
}

void Control::visit_from(proto::NpcId first,
                         const std::function<bool(const CreatureInfo&)>& visit) const {
  auto entry = life_.slots.lower_bound(first);
  while (entry != life_.slots.end() && visit(info_of(entry->second))) ++entry;
}

void Control::remove(proto::NpcId id) {
  note(id, "removed", {});
  life_.remove(slot_of(id), Fate::kRemoved);
}

std::byte* Control::edit_attributes(proto::NpcId id) {
  const Slot slot = slot_of(id);
  life_.creatures[slot].tree_tick = life_.town.tick;
  life_.alarms.set(slot, life_.town.tick);
  return life_.tree_of(slot).attributes;
}

void Control::note(proto::NpcId id, std::string_view event, std::vector<Note::Field> fields) {
  if (life_.town.recording) life_.note(slot_of(id), event, std::move(fields));
}

void Control::renew_anchor(Body& body, bool teleported) {
  body.anchor = proto::make_anchor(life_.town.tick, body.position, {}, body.facing);
  life_.reanchored.emplace_back(Acquaintance{body.slot, body.id}, teleported);
}

void Control::hold(proto::NpcId id) {
  const Slot slot = slot_of(id);
  stop_tree_(slot);
  life_.creatures[slot].doing = {.activity_start = life_.town.tick};
  life_.shown.push_back({slot, id});
  Body& body = life_.bodies.of(slot);
  body.held = true;
  body.courts = body.expresses = false;
  stop(id);
}

void Control::release(proto::NpcId id) {
  const Slot slot = slot_of(id);
  stop(id);
  play(id, 0);
  life_.bodies.of(slot).held = false;
  life_.alarms.set(slot, life_.town.tick);
}

Body& Control::halt(Slot slot) {
  Body& body = life_.bodies.of(slot);
  body.position = life_.position(slot);
  body.tick = static_cast<std::uint32_t>(life_.town.tick);
  body.velocity_m_s = {};
  if (life_.kind_of(slot).medium == world::Medium::kGround) {
    const auto ground = life_.town.mesh.nearest(body.position, kOutsideHabitatMaxM);
    if (ground) body.polygon = ground->polygon;
  }
  return body;
}

// One that is on a link keeps its aim, and goes on along the link when it is released.
void Control::stop(proto::NpcId id) {
  const Slot slot = slot_of(id);
  if (!life_.creatures[slot].is_under_way()) life_.end_task(slot, behaviour::Status::kSuccess);
  renew_anchor(halt(slot), false);
}

absl::Status Control::move(proto::NpcId id, glm::vec3 to, float pace) {
  const Slot slot = slot_of(id);
  if (life_.creatures[slot].is_under_way()) {
    return absl::FailedPreconditionError(
        fmt::format("creature {} is on a link between habitats; teleport it into one first", id));
  }
  const world::Habitat& habitat = life_.habitat_of(slot);
  const std::optional<nav::GroundPoint> point = point_in(habitat, life_.town.mesh, to);
  if (!point) {
    return absl::InvalidArgumentError(
        fmt::format("creature {} cannot leave its habitat {}; give a point inside it", id,
                    world::quote(habitat.name)));
  }
  Creature& creature = life_.creatures[slot];
  creature.task = Task::kGoing;
  creature.task_status = behaviour::Status::kRunning;
  Body& body = life_.bodies.of(slot);
  body.aim = Aim::kPoint;
  body.speed_m_s = std::max(life_.kind_of(slot).speed_m_s * pace, kHeldSpeedMinMS);
  body.reach_m = kHeldReachM;
  life_.aim_at(slot, point->position);
  return absl::OkStatus();
}

absl::Status Control::teleport(proto::NpcId id, glm::vec3 to) {
  const Slot slot = slot_of(id);
  const world::Species& kind = life_.kind_of(slot);
  std::optional<nav::GroundPoint> nearest;
  world::HabitatId habitat = 0;
  const auto gap_m = [&](const nav::GroundPoint& one) {
    return nav::distance_between(one.position, to);
  };
  for (const world::HabitatId each : kind.range) {
    const auto point = point_in(life_.rules.habitats[each], life_.town.mesh, to);
    if (!point || (nearest && gap_m(*point) >= gap_m(*nearest))) continue;
    nearest = point;
    habitat = each;
  }
  if (!nearest) {
    return absl::InvalidArgumentError(
        fmt::format("that point is in no habitat of the species {}; give a point inside one",
                    world::quote(kind.name)));
  }
  life_.enter_habitat(slot, habitat);
  stop(id);
  Body& body = life_.bodies.of(slot);
  body.position = nearest->position;
  body.polygon = nearest->polygon;
  renew_anchor(body, true);
  return absl::OkStatus();
}

void Control::face(proto::NpcId id, glm::vec2 point) {
  Body& body = halt(slot_of(id));
  const glm::vec2 gap = point - nav::xz(body.position);
  if (nav::xz_length(gap) > 0.001F) body.facing = gap / nav::xz_length(gap);
  renew_anchor(body, false);
}

void Control::play(proto::NpcId id, proto::NameId animation) {
  const Slot slot = slot_of(id);
  life_.creatures[slot].doing.animation = animation;
  life_.shown.push_back({slot, id});
}

}  // namespace townsfolk::sim::fauna
