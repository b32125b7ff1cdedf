#include "tools/bench/cluster/meadows.h"

#include <fmt/core.h>

namespace townsfolk::bench {

std::string meadows_world(int west_npcs, int east_npcs) {
  return fmt::format(R"(format: 1
name: Meadows
clock: {{start: "08:00", day_length: 1d}}
map: {{size: [2048, 1024]}}
places:
  - {{name: post, at: [{0}, {1}]}}
  - {{name: west, at: [{0}, {1}], radius: {2}}}
  - {{name: east, at: [1536, {1}], radius: {2}}}
people:
  - {{role: crier, schedule: [{{at: "00:00", go: post, do: idle}}]}}
  - {{role: stroller, count: {3}, schedule: [{{at: "00:00", go: west, do: stroll}}]}}
  - {{role: stroller, count: {4}, schedule: [{{at: "00:00", go: east, do: stroll}}]}}
)",
                     kWestMeadow.x, kWestMeadow.z, kMeadowRadiusM, west_npcs, east_npcs);
}

std::vector<Seat> meadow_seats(int seat_count, float range_m) {
  constexpr int kSpotsAcross = 10;
  constexpr int kSpacingM = 56;
  constexpr int kFirstM = -kSpacingM * (kSpotsAcross - 1) / 2;
  std::vector<Seat> seats;
  seats.reserve(seat_count);
  for (int seat = 0; seat < seat_count; ++seat) {
    const int column = seat / 2 % kSpotsAcross;
    const int row = seat / 2 / kSpotsAcross % kSpotsAcross;
    const glm::vec3 offset(kFirstM + column * kSpacingM, 0, kFirstM + row * kSpacingM);
    seats.push_back({.position = kWestMeadow + offset, .range_m = range_m});
  }
  return seats;
}

}  // namespace townsfolk::bench
