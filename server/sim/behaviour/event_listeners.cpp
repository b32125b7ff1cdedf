#include "server/sim/behaviour/event_listeners.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <glm/geometric.hpp>

namespace townsfolk::sim {
namespace {

constexpr float kSquareSideMinM = 16;

int square_of(float metres, int side_m) {
  return static_cast<int>(std::floor(metres / static_cast<float>(side_m)));
}

}  // namespace

std::vector<Spot>& EventListeners::listeners_in(int side_m, int column, int row) {
  const auto [entry, fresh] = squares_.try_emplace({side_m, column, row});
  if (!fresh) return entry->second;
  const auto side = static_cast<float>(side_m);
  find_((glm::vec2(column, row) + 0.5F) * side, side / 2, entry->second);
  // An NPC on the line between two squares belongs to one of them.
  std::erase_if(entry->second, [&](const Spot& spot) {
    return square_of(spot.position.x, side_m) != column ||
           square_of(spot.position.z, side_m) != row;
  });
  return entry->second;
}

void EventListeners::offer_within(glm::vec3 centre, float radius_m,
                                  const std::function<bool(Slot)>& offer) {
  if (!(radius_m >= 0)) return;
  // No two NPCs are further apart than this.
  radius_m = std::min(radius_m, 4 * nav::kLevelExtentMaxM);
  // The squares grow with the radius, so a search reads at most 5 by 5.
  const auto side_m = static_cast<int>(
      std::bit_ceil(static_cast<unsigned>(std::max(kSquareSideMinM, radius_m / 2))));
  const auto has_had_enough = [&](const Spot& spot) {
    const glm::vec3 gap = spot.position - centre;
    return glm::dot(gap, gap) <= radius_m * radius_m && !offer(spot.slot);
  };
  for (int row = square_of(centre.z - radius_m, side_m);
       row <= square_of(centre.z + radius_m, side_m); ++row) {
    for (int column = square_of(centre.x - radius_m, side_m);
         column <= square_of(centre.x + radius_m, side_m); ++column)
      std::erase_if(listeners_in(side_m, column, row), has_had_enough);
  }
}

}  // namespace townsfolk::sim
