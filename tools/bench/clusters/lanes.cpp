#include "tools/bench/clusters/lanes.h"

#include <fmt/core.h>

namespace townsfolk::bench {
namespace {

constexpr int kBorderXM = 80;
// Up to 32 m past a border, an NPC stays with the district that has its place.
constexpr int kLaneReachM = 42;
constexpr int kLaneSpacingM = 8;
constexpr float kBorderRangeM = 60;

}  // namespace

std::string Lanes::world() const {
  std::string places;
  std::string people;
  for (int lane = 0; lane < count; ++lane) {
    // Every other lane is a place of the other district.
    const int reach_m = lane % 2 == 0 ? kLaneReachM : -kLaneReachM;
    const int z_m = (lane + 1) * kLaneSpacingM;
    places += fmt::format(
        "  - {{name: lane{0}, at: [{1}, {3}], radius: 3,\n"
        "     route: [[{1}, {3}], [{2}, {3}], [{2}, {4}], [{1}, {4}]]}}\n",
        lane, kBorderXM - reach_m, kBorderXM + reach_m, z_m, z_m + kLaneSpacingM / 2);
    people += fmt::format(
        "  - {{role: runner, count: {}, speed: 8, schedule: [{{at: 0:00, go: lane{}, do: "
        "patrol}}]}}\n",
        runners_each, lane);
  }
  return fmt::format(
      "format: 1\nname: Lanes\nclock: {{start: 8:00, day_length: 1d}}\nmap: {{size: [{}, {}]}}\n"
      "places:\n{}people:\n{}",
      2 * kBorderXM, (count + 2) * kLaneSpacingM, places, people);
}

std::vector<Seat> Lanes::border_seats(int seat_count) const {
  std::vector<Seat> seats;
  seats.reserve(seat_count);
  for (int seat = 0; seat < seat_count; ++seat) {
    const int z_m = (2 * seat + 1) * count * kLaneSpacingM / (2 * seat_count);
    seats.push_back({.position = {kBorderXM, 0, z_m}, .range_m = kBorderRangeM, .verify = true});
  }
  return seats;
}

}  // namespace townsfolk::bench
