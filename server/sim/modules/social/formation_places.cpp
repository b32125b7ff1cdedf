#include "server/sim/modules/social/formation_places.h"

#include <algorithm>

namespace townsfolk::sim {
namespace {

// The room between two bodies that walk side by side. Recorded pairs are 0.68 to 0.89 m apart.
constexpr float kSideGapM = 0.26F;
constexpr float kRowGapM = 0.65F;
constexpr float kInFileM = 0.75F;

}  // namespace

void place_in_formation(const Town& town, const world::PartyRule& rule,
                        std::span<const Slot> walkers, std::vector<nav::FormationPlace>& places) {
  using enum world::PartyRule::Formation;
  const auto agent = [&](std::size_t index) { return walkers[index].index(); };
  const auto both_radii_m = [&](std::size_t one, std::size_t other) {
    return town.roster.group_of(walkers[one]).radius_m +
           town.roster.group_of(walkers[other]).radius_m;
  };
  places.assign(1, {agent(0), agent(0), agent(0)});
  if (rule.formation == kOffsets) {
    for (std::size_t index = 1; index < walkers.size(); ++index) {
      places.push_back({agent(index), agent(0), agent(index), rule.offsets[index] - rule.offsets[0],
                        kInFileM * static_cast<float>(index)});
    }
    return;
  }
  // Each row has a head, who follows the head of the row before it. The others are at its side.
  for (std::size_t head = 0, before = 0; head < walkers.size();) {
    const std::size_t left = walkers.size() - head;
    const std::size_t width = std::min<std::size_t>(rule.formation == kColumn ? rule.column_width
                                                    : left == 4               ? 2
                                                                              : 3,
                                                    left);
    if (head > 0) {
      places.push_back({agent(head),
                        agent(before),
                        agent(head - 1),
                        {-kRowGapM - both_radii_m(head, before), 0}});
    }
    for (std::size_t wing = 1; wing < width; ++wing) {
      const auto number = static_cast<float>(wing);
      const float steps = rule.formation == kColumn ? number : wing == 1 ? 1 : -1;
      places.push_back({agent(head + wing),
                        agent(head),
                        agent(head + wing),
                        {0, steps * (kSideGapM + both_radii_m(head, head + wing))},
                        kInFileM * number,
                        rule.formation == kAbreast});
    }
    before = std::exchange(head, head + width);
  }
}

}  // namespace townsfolk::sim
