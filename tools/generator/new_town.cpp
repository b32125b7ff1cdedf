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
{social_schedules}
people:
  - {{role: merchant, count: {merchants}, home: house, schedule: merchant}}
  - {{role: guard, count: {guards}, home: house, schedule: guard}}
  - {{role: dancer, count: {dancers}, home: house, schedule: dancer}}
  - {{role: shopper, count: {shoppers}, home: house, schedule: shopper{company}}}
  - {{role: neighbour, count: {neighbours}, home: house, schedule: neighbour{company}}}
{social_people}
places:
  # A place with a count is that many, scattered by the seed.
  - {{tags: [house], count: {houses}, radius: 2, indoors: true, by_wall: true}}
  - {{tags: [stall], count: {stalls}, capacity: 1, by_wall: true}}
  - {{tags: [corner], count: {corners}, radius: 30}}
{benches}
  # Each district has a square, a stage in it, and a guards' beat round it.
{districts}{market})";

constexpr std::string_view kSocialSchedules = R"(  trader:
    - {at: sunrise, go: market-stall, do: keep_stall, interruptible: false}
    - {at: sunset-1h, go: home, do: sleep}
  buyer:
    - {at: "08:00", spread: 1h, go: square, do: shop}
    - {at: "17:00", spread: 1h, go: home, do: sleep}
  idler:
    - {at: sunrise, spread: 2h, go: bench, do: sit}
    - {at: "12:00", spread: 2h, go: corner, do: stroll}
    - {at: "15:00", spread: 2h, go: bench, do: sit}
    - {at: sunset, spread: 1h, go: home, do: sleep}
)";

constexpr std::string_view kSocialPeople =
    R"(  - {{role: merchant, count: {traders}, home: house, schedule: trader}}
  - {{role: shopper, count: {buyers}, home: house, schedule: buyer}}
  - {{role: neighbour, count: {idlers}, home: house, schedule: idler}}

# The members of a group share a home and walk together. `in_company` above makes twos and threes.
groups:
  - name: family
    count: {families}
    home: house
    schedule: shopper
    people:
      - {{role: father}}
      - {{role: mother}}
      - {{role: child, count: 2, radius: 0.18, speed: 1.1}}

# A place that `is` one of these has its keys.
kinds:
  bench:
    tags: [bench]
    seats: [{{at: [0, -0.4]}}, {{at: [0, 0.4]}}]
  market-stall:
    tags: [market-stall]
    capacity: 1
    facing: 90
    service: {{by: keep_stall, scene: haggle}}
    queue: {{most: 8, patience: 90s}}

# The keeper of a market stall plays this with each customer in turn.
scenes:
  haggle:
    - customer: [play: point, say: "How much?", wait: 2s]
    - keeper: [play: weigh, say: "Two coins.", wait: 3s]

templates:
  shop:
    loop: [{{visit: market-stall, result: success}}, {{go: spot, result: success}}, wait: [2s, 10s]]
)";

constexpr std::int64_t kFamilySize = 4;
constexpr std::int64_t kMarketStallsPerSquare = 2;
constexpr std::int64_t kBuyersPerStall = 10;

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

// The stalls stand north of the stage, and their lines keep clear of its ring.
std::string market_text(const StreetPlan& plan) {
  constexpr int kFromStageM = 10;
  std::string text = "\n  # Each square has two market stalls.\n";
  for (const Rectangle& square : plan.squares) {
    const int x = square.x * kCellM + square.width * kCellM / 2;
    const int z = square.z * kCellM + square.depth * kCellM / 2;
    for (const int side : {-kFromStageM, kFromStageM}) {
      text += fmt::format("  - {{is: market-stall, at: [{}, {}]}}\n", x + side, z - kFromStageM);
    }
  }
  return text;
}

// What a town has beyond the plain one. Its people take the place of some of the plain town's.
struct SocialLife {
  std::int64_t traders = 0;
  std::int64_t buyers = 0;
  std::int64_t idlers = 0;
  std::int64_t families = 0;
  std::string_view company;
  std::string_view schedules;
  std::string people;
  std::string benches;
  std::string market;
};

SocialLife plan_social_life(const StreetPlan& plan, std::int64_t npcs) {
  SocialLife life;
  life.traders = std::min(kMarketStallsPerSquare * std::ssize(plan.squares), npcs / 50);
  life.buyers = std::min(kBuyersPerStall * life.traders, npcs / 10);
  life.idlers = npcs / 25;
  life.families = npcs / 60;
  life.company = ", in_company: 0.4";
  life.schedules = kSocialSchedules;
  using fmt::arg;
  life.people = fmt::format(kSocialPeople, arg("traders", life.traders), arg("buyers", life.buyers),
                            arg("idlers", life.idlers), arg("families", life.families));
  life.benches =
      fmt::format("  - {{is: bench, count: {}, by_wall: true}}\n", life.idlers * 3 / 4 + 1);
  life.market = market_text(plan);
  return life;
}

NewTown write_town(const StreetPlan& plan, std::int64_t npcs, std::uint64_t seed,
                   const SocialLife& life) {
  std::string districts;
  for (const Rectangle& square : plan.squares)
    districts += district_text(square, districts.empty());

  const std::int64_t dancers = std::min<std::int64_t>(npcs, std::ssize(plan.squares));
  const std::int64_t merchants = npcs * 6 / 100;
  const std::int64_t guards = (npcs + 80) / 100;
  const std::int64_t shoppers = npcs / 5;
  const std::int64_t neighbours = npcs - dancers - merchants - guards - shoppers;
  using fmt::arg;
  return {fmt::format(kWorld, arg("seed", seed), arg("map", kMapFileName), arg("cell", kCellM),
                      arg("merchants", merchants - life.traders), arg("guards", guards),
                      arg("dancers", dancers), arg("shoppers", shoppers - life.buyers),
                      arg("neighbours", neighbours - life.idlers - kFamilySize * life.families),
                      arg("houses", npcs / 10 + 1), arg("stalls", merchants * 5 / 4 + 1),
                      arg("corners", npcs / 50 + 1), arg("districts", districts),
                      arg("company", life.company), arg("social_schedules", life.schedules),
                      arg("social_people", life.people), arg("benches", life.benches),
                      arg("market", life.market)),
          plan.map_text(), plan.ground_m2()};
}

StreetPlan plan_streets_for(std::int64_t npcs, std::uint64_t seed) {
  return plan_streets(static_cast<double>(npcs) * kGroundPerNpcM2, seed);
}

}  // namespace

NewTown make_town(std::int64_t npcs, std::uint64_t seed) {
  const StreetPlan plan = plan_streets_for(npcs, seed);
  return write_town(plan, npcs, seed, plan_social_life(plan, npcs));
}

NewTown make_plain_town(std::int64_t npcs, std::uint64_t seed) {
  return write_town(plan_streets_for(npcs, seed), npcs, seed, {});
}

}  // namespace townsfolk::generator
