#include "server/sim/town/reload_map.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <string_view>

namespace townsfolk::sim {

ReloadMap::ReloadMap(const Town& previous, const Town& town)
    : old_world_(previous.world),
      world_(town.world),
      slots_(previous.roster.slot_count(), proto::kNoNpc) {
  for (const NpcId npc : town.roster.living()) {
    if (const std::optional<NpcId> former = town.roster.former_slot(npc)) slots_[*former] = npc;
  }
  absl::flat_hash_map<std::string_view, PlaceId> by_name;
  for (PlaceId id = 0; id < world_.places.size(); ++id) by_name.emplace(world_.places[id].name, id);
  for (const world::Place& old : old_world_.places) {
    const auto found = by_name.find(old.name);
    places_.push_back(found == by_name.end() ? world::kNoPlace : found->second);
  }
}

std::optional<NpcId> ReloadMap::slot(NpcId former) const {
  if (former >= slots_.size() || slots_[former] == proto::kNoNpc) return std::nullopt;
  return slots_[former];
}

bool ReloadMap::stands(PlaceId former) const {
  const PlaceId now = place(former);
  if (now == world::kNoPlace) return false;
  const world::PlaceKind& old = old_world_.kind_of(former);
  const world::PlaceKind& kind = world_.kind_of(now);
  constexpr auto kAt = &nav::GroundPoint::position;
  return old_world_.places[former].ground.position == world_.places[now].ground.position &&
         old.radius_m == kind.radius_m && old.indoors == kind.indoors &&
         std::ranges::equal(old.route, kind.route, {}, kAt, kAt);
}

}  // namespace townsfolk::sim
