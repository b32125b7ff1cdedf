#include "tools/generator/new_town.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/generator/street_plan.h"

namespace townsfolk::generator {
namespace {

constexpr double kGroundPerNpcM2 = 10;

constexpr std::string_view kWorld =
    R"(# A town to start from. Edit it, then run `townsfolk check` on it.
format: 1
name: New Town
seed: {seed}

clock:
  start: "09:00"
  day_length: 2h             # real time for one game day
  sunrise: "06:00"
  sunset: "20:00"

map: {{file: {map}, cell: {cell}}}

# A row holds until the next. `go` is a place, a tag (the nearest with room) or home.
schedules:
  merchant:
    - {{arrive_by: "08:00", spread: 1h, go: stall, do: keep_stall, interruptible: false}}
    - {{at: sunset-1h, spread: 1h, go: home, do: sleep}}
  guard:
    - {{at: sunrise-1h, spread: 30min, go: beat, do: patrol, interruptible: false}}
    - {{at: sunset+2h, spread: 30min, go: home, do: sleep}}
  dancer:
    - {{at: "08:00", spread: 30min, go: stage, do: dance}}
    - {{at: "12:00", spread: 30min, go: square, do: stroll}}
    - {{at: "15:00", spread: 30min, go: stage, do: dance}}
    - {{at: sunset, spread: 1h, go: home, do: sleep}}
  shopper:
    - {{at: sunrise, spread: 2h, go: square, do: stroll}}
    - {{at: "13:00", spread: 2h, go: corner, do: stroll}}
    - {{at: sunset, spread: 2h, go: home, do: sleep}}
  neighbour:
    - {{at: sunrise, spread: 2h, go: corner, do: stroll}}
    - {{at: "12:00", spread: 2h, go: home, do: idle}}
    - {{at: "14:00", spread: 2h, go: corner, do: stroll}}
    - {{at: sunset, spread: 2h, go: home, do: sleep}}

people:
  - {{role: merchant, count: {merchants}, home: house, schedule: merchant}}
  - {{role: guard, count: {guards}, home: house, schedule: guard}}
  - {{role: dancer, count: {dancers}, home: house, schedule: dancer}}
  - {{role: shopper, count: {shoppers}, home: house, schedule: shopper}}
  - {{role: neighbour, count: {neighbours}, home: house, schedule: neighbour}}

places:
  # A place with a count is that many, scattered by the seed.
  - {{tags: [house], count: {houses}, radius: 2, indoors: true, by_wall: true}}
  - {{tags: [stall], count: {stalls}, capacity: 1, by_wall: true}}
  - {{tags: [corner], count: {corners}, radius: 30}}

  # Each district has a square, a stage in it, and a guards' beat round it.
{districts})";

std::string district_text(const Rectangle& square, bool first) {
  constexpr int kStreetMiddleM = 6;
  const int west = square.x * kCellM - kStreetMiddleM;
  const int north = square.z * kCellM - kStreetMiddleM;
  const int east = (square.x + square.width) * kCellM + kStreetMiddleM;
  const int south = (square.z + square.depth) * kCellM + kStreetMiddleM;
  const std::string at = fmt::format("[{}, {}]", (west + east) / 2, (north + south) / 2);
  const std::string stage =
      first ? fmt::format(
                  "&stage\n    tags: [stage]\n    at: {}\n    capacity: 1\n"
                  "    slots: {{ring: 16, radius: 4}}\n"
                  "    event: {{when: dance, reach: 30, invite: watch, willingness: 0.5}}",
                  at)
            : fmt::format("{{<<: *stage, at: {}}}", at);
  return fmt::format(
      "  - {{tags: [square], at: {0}, radius: {1}}}\n  - {2}\n"
      "  - {{tags: [beat], route: [[{3}, {4}], [{5}, {4}], [{5}, {6}], [{3}, {6}]]}}\n",
      at, std::max(east - west, south - north) / 2 + kStreetMiddleM, stage, west, north, east,
      south);
}

}  // namespace

NewTown make_town(std::int64_t npcs, std::uint64_t seed) {
  const StreetPlan plan = plan_streets(static_cast<double>(npcs) * kGroundPerNpcM2, seed);
  std::string districts;
  for (const Rectangle& square : plan.squares)
    districts += district_text(square, districts.empty());

  const std::int64_t dancers = std::min<std::int64_t>(npcs, std::ssize(plan.squares));
  const std::int64_t merchants = npcs * 6 / 100;
  const std::int64_t guards = (npcs + 80) / 100;
  const std::int64_t shoppers = npcs / 5;
  using fmt::arg;
  return {fmt::format(kWorld, arg("seed", seed), arg("map", kMapFileName), arg("cell", kCellM),
                      arg("merchants", merchants), arg("guards", guards), arg("dancers", dancers),
                      arg("shoppers", shoppers),
                      arg("neighbours", npcs - dancers - merchants - guards - shoppers),
                      arg("houses", npcs / 10 + 1), arg("stalls", merchants * 5 / 4 + 1),
                      arg("corners", npcs / 50 + 1), arg("districts", districts)),
          plan.map_text(), plan.ground_m2()};
}

}  // namespace townsfolk::generator
