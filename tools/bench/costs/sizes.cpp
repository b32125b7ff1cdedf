// Costs that may grow with something other than the town's population: the request itself, or what
// earlier requests have left.
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <cmath>

#include "tools/bench/costs/growth.h"
#include "tools/bench/life_runs/runs.h"

namespace townsfolk::bench {
namespace {

// In a text, $size is the size, $room is enough for all spawns, $side is the side of a square with
// 10 m² for each, $half is half of it, $n is the number of the order, and $at is a random point of
// that square. Text in «» is repeated, with its own $n.
struct SizeCost {
  const char* name;
  int size;
  double growth_max;
  const char* world;
  // This order is given `size` times first, and is not timed.
  const char* prepare;
  // It is timed `orders` at a time, and a lone one with its tick. With none, the first ticks are.
  const char* order;
  int orders = 1;
};

constexpr const char* kField = R"(
map: {size: [500, 500]}
director: {spawn_room: $room}
places: [{name: field, at: [250, 250], radius: 200}]
people: [{role: a, count: 1000, schedule: [{at: noon, go: field, do: still}]}]
templates: {still: [rest]}
)";
constexpr const char* kStalls = R"(
clock: {start: "05:59:59", day_length: 2h}
map: {size: [$side, $side]}
places: [{name: house, at: [20, 20], radius: 15, indoors: true}, {tags: [stall], count: $size, capacity: 1}]
people: [{role: a, count: $size, home: house, schedule: [{at: "06:00", go: stall, do: idle}, {at: "20:00", go: home, do: sleep}]}]
)";
constexpr const char* kQueue = R"(
clock: {start: "05:59:59", day_length: 2h}
map: {size: [$side, $side]}
places: [{tags: [house], count: 100, indoors: true}, {name: well, at: [50, 50], capacity: 1}]
people: [{role: a, count: $size, home: house, schedule: [{at: "06:00", go: well, do: idle}, {at: "20:00", go: home, do: sleep}]}]
)";
constexpr const char* kNamed = R"(
map: {size: [500, 500]}
places: [{name: field, at: [250, 250], radius: 200}]
schedules: {day: [{at: noon, go: field, do: still}]}
people: [«{role: a, name: Person $n, schedule: day},»]
templates: {still: [rest]}
)";
constexpr const char* kSea = R"(
map: {size: [$side, $side]}
habitats: [{name: sea, at: [$half, $half], size: [$side, $side], heights: [-4, 0], food: {capacity: $size}}]
species: [{name: fish, lives_in: water, count: $size, cap: $size, lifespan: 3d}]
)";
constexpr const char* kBlock = "block_ground {name: 'b$n' centre $at length_m: 0.5 width_m: 0.5}";
constexpr const char* kSpawn = "spawn_npc {like: 'a' name: 'Earlier $n'}";

constexpr SizeCost kSizeCosts[] = {
    {"cart_among_blocks", 100, kFlat, kField, kBlock,
     "block_ground {name: 'cart' centre {x: 30$n z: 400} length_m: 3 width_m: 2}"},
    {"block_after_blocks", 100, kFlat, kField, kBlock,
     "block_ground {name: 'new$n' centre {x: 3$n0 z: 400} length_m: 3 width_m: 2}"},
    {"stalls_of_capacity_one", 10'000, kLinear, kStalls, nullptr, nullptr},
    {"queue_for_one_place", 10'000, kLinear, kQueue, nullptr, nullptr},
    {"spawn_among_spawned", 5000, kFlat, kField, kSpawn, "spawn_npc {like: 'a' name: 'Later $n'}",
     500},
    {"find_name_among_spawned", 5000, kFlat, kField, kSpawn, "find_npcs {name: 'earlier $n'}", 500},
    {"find_page_among_spawned", 5000, kFlat, kField, kSpawn, "find_npcs {first_npc_id: 1000}", 50},
    {"find_name_among_entries", 1000, kLinear, kNamed, nullptr, "find_npcs {name: 'person $n'}",
     100},
    {"spawn_like_among_entries", 1000, kLinear, kNamed, nullptr, "spawn_npc {like: 'Person 9$n'}",
     10},
    {"hold_among_held", 100, kFlat, kField, "hold_npc {npc_id: $n}", "hold_npc {npc_id: $n}", 100},
    {"find_many_ids", 100, kLinear, kField, nullptr, "find_npcs {«npc_ids: $n »}", 100},
    {"set_many_rows", 6, kLinear, kField, nullptr,
     "set_schedule {npc_id: $n «rows {at: 'sunrise+$nmin' go: 'field' activity: 'still'}»}", 100},
    {"find_near_among_creatures", 2000, kLinear, kSea, nullptr,
     "find_npcs {centre $at radius_m: 3}", 100},
    {"set_creature_goal", 2000, kFlat, kSea, nullptr,
     "set_creature_goal {species: 'fish' be_at: 'sea'}", 10},
    {"change_food", 2000, kFlat, kSea, nullptr, "change_food {habitat: 'sea' set_share: 0.5}", 10},
};

std::string fill_in(std::string text, int size, int number) {
  if (const std::size_t open = text.find("«"); open != std::string::npos) {
    const std::size_t length = text.find("»") + std::string_view("»").size() - open;
    const std::string part = absl::StrReplaceAll(text.substr(open, length), {{"«", ""}, {"»", ""}});
    std::string repeated;
    for (int index = 0; index < size; ++index) repeated += fill_in(part, size, index);
    text.replace(open, length, repeated);
  }
  const auto side_m = 2 * static_cast<int>(std::sqrt(2.5 * size));
  Random random(2, number, purpose("costs"));
  return absl::StrReplaceAll(
      text, {{"$size", std::to_string(size)},
             {"$room", std::to_string(size + 4500)},
             {"$side", std::to_string(side_m)},
             {"$half", std::to_string(side_m / 2)},
             {"$at",
              fmt::format("{{x: {} z: {}}}", random.between(1, side_m), random.between(1, side_m))},
             {"$n", std::to_string(number)}});
}

double measure_us(const SizeCost& cost, int size) {
  constexpr int kRounds = 9;
  sim::Simulation town(load_world_text(fill_in(cost.world, size, 0)), {.threads = 1});
  const auto orders = [&](const char* text, int first, int count) {
    std::vector<proto::Command> commands(text != nullptr ? count : 0);
    for (int number = first; auto& command : commands)
      command = order_from(fill_in(text, size, number++));
    return commands;
  };
  if (cost.order == nullptr) {
    return time_us([&] {
      for (int tick = 0; tick < 5; ++tick) town.tick();
    });
  }
  demand_done(town.tick(orders(cost.prepare, 0, size)));
  for (int tick = 0; tick < 40; ++tick) town.tick();
  return median_over(kRounds, [&](int round) {
    const std::vector<proto::Command> commands =
        orders(cost.order, round * cost.orders, cost.orders);
    return time_us(
               [&] { demand_done(cost.orders > 1 ? town.apply(commands) : town.tick(commands)); }) /
           cost.orders;
  });
}

void compare_sizes(Report& report) {
  for (const SizeCost& cost : kSizeCosts) {
    try {
      report_growth(report, cost.name, measure_us(cost, cost.size),
                    measure_us(cost, 10 * cost.size), cost.growth_max);
    } catch (const std::exception& error) {
      report.unmeasured(cost.name, error.what());
    }
  }
}

const Part kSizes("sizes", compare_sizes);

}  // namespace
}  // namespace townsfolk::bench
