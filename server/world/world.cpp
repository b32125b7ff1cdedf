#include "server/world/world.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <numbers>

#include "server/nav/crowd/crowd.h"

namespace townsfolk::world {

const Group& World::group_of(NpcId npc) const {
  return *std::prev(std::ranges::upper_bound(groups, npc, {}, &Group::first));
}

std::string World::name_of(NpcId npc) const {
  const Group& group = group_of(npc);
  if (group.name.empty() || group.count == 1) return group.name;
  return fmt::format("{}-{}", group.name, npc - group.first + 1);
}

float World::speed_m_s(NpcId npc) const {
  return nav::personal_speed_m_s(seed, npc) * (group_of(npc).speed_m_s / kWalkingSpeedMS);
}

float World::lateness(NpcId npc) const {
  constexpr std::uint64_t kUse = purpose("lateness");
  return Random(seed, npc, kUse).unit();
}

PlaceId World::nearest_place(NpcId npc, DestinationId go, const nav::GroundPoint& from) const {
  if (go == kHome) return homes[npc];
  return *destinations[go].index.nearest_open(nav::plan(from.position),
                                              mesh->component(from.polygon));
}

std::optional<nav::GroundPoint> slot_ground(const nav::Mesh& mesh, const nav::GroundPoint& centre,
                                            const PlaceKind& kind, std::uint32_t slot) {
  constexpr float kStageHeightMaxM = 2;
  constexpr float kOffRingMaxM = 0.1F;
  const float angle = 2 * std::numbers::pi_v<float> * slot / kind.slots;
  const glm::vec2 target = nav::plan(centre.position) +
                           kind.slot_ring_radius_m * glm::vec2(std::cos(angle), std::sin(angle));
  if (const nav::Trace walk = mesh.trace(centre, target); !walk.blocked) return walk.end;
  if (mesh.is_flat()) return std::nullopt;
  // The edge of a raised stage stops a walk, but not the view.
  const auto below = mesh.nearest(glm::vec3(target.x, centre.position.y, target.y),
                                  kStageHeightMaxM, mesh.component(centre.polygon));
  if (!below || glm::distance(nav::plan(below->position), target) > kOffRingMaxM) {
    return std::nullopt;
  }
  return below;
}

}  // namespace townsfolk::world
