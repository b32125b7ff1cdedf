#include "server/world/rules/world.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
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

std::vector<NpcId> World::living_npcs() const {
  std::vector<NpcId> npcs;
  for (const Group& group : groups) {
    for (NpcId npc = group.first; npc < group.first + group.count; ++npc) npcs.push_back(npc);
  }
  return npcs;
}

bool World::is_living(NpcId npc) const {
  return !groups.empty() && npc >= groups.front().first &&
         npc - group_of(npc).first < group_of(npc).count;
}

std::string World::name_of(NpcId npc) const {
  const Group& group = group_of(npc);
  if (group.name.empty() || group.first_number == 0) return group.name;
  return fmt::format("{}-{}", group.name, npc - group.first + group.first_number);
}

std::optional<NpcId> World::find_npc(std::string_view name_or_id) const {
  const std::string wanted = absl::AsciiStrToLower(std::string(name_or_id));
  std::uint32_t number = 0;
  const bool ends_in_number =
      absl::SimpleAtoi(wanted.substr(wanted.find_last_of("-#") + 1), &number);
  std::optional<NpcId> but_for_case;
  for (const Group& group : groups) {
    const std::uint32_t offset = group.first_number == 0 ? 0 : number - group.first_number;
    if (group.name.empty() || offset >= group.count) continue;
    if (!absl::StartsWithIgnoreCase(wanted, group.name)) continue;
    const std::string known = name_of(group.first + offset);
    if (known == name_or_id) return group.first + offset;
    if (absl::AsciiStrToLower(known) == wanted) but_for_case = group.first + offset;
  }
  const bool is_id = ends_in_number && wanted.find_first_not_of("#0123456789") == wanted.npos;
  return is_id && is_living(number) ? number : but_for_case;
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
  return *destinations[go].index.nearest_open(nav::xz(from.position),
                                              mesh->component(from.polygon));
}

std::optional<nav::GroundPoint> slot_ground(const nav::Mesh& mesh, const nav::GroundPoint& centre,
                                            const PlaceKind& kind, std::uint32_t slot) {
  constexpr float kStageHeightMaxM = 2;
  constexpr float kOffRingMaxM = 0.1F;
  const float angle = 2 * std::numbers::pi_v<float> * slot / kind.slots;
  const glm::vec2 target = nav::xz(centre.position) +
                           kind.slot_ring_radius_m * glm::vec2(std::cos(angle), std::sin(angle));
  if (const nav::Trace walk = mesh.trace(centre, target); !walk.blocked) return walk.end;
  if (mesh.is_flat()) return std::nullopt;
  // The edge of a raised stage stops a walk, but not the view.
  const auto below = mesh.nearest(glm::vec3(target.x, centre.position.y, target.y),
                                  kStageHeightMaxM, mesh.component(centre.polygon));
  if (!below || glm::distance(nav::xz(below->position), target) > kOffRingMaxM) {
    return std::nullopt;
  }
  return below;
}

}  // namespace townsfolk::world
