// Those who wait or sit, against as many who stand idle, which costs nothing until their next row.
#include <fmt/format.h>

#include <cmath>

#include "tools/bench/changing/ticking.h"
#include "tools/bench/changing/town_files.h"
#include "tools/bench/social/towns.h"

namespace townsfolk::bench {
namespace {

// The first to reach a well stays there, so its line never moves.
constexpr std::string_view kRestingWorld = R"(
clock: {{start: "09:00"}}
map: {{size: [{side}, {side}]}}
places:
  - {{tags: [house], count: {houses}, radius: 2, indoors: true}}
  - {{tags: [corner], count: {wells}, radius: 10}}
  - {{tags: [well], count: {wells}, capacity: 1, facing: 0, queue: {{most: 200}}}}
  - {{tags: [bench], count: {benches}, seats: [{{at: [0, -0.4]}}, {{at: [0, 0.4]}}]}}
people: [{{role: neighbour, count: {npcs}, home: house, schedule: [{{at: "06:00", {row}}}]}}]
)";

// A tenth of the million, alone in a town, so that no walker hides their cost.
std::int64_t resting_npcs() { return social_npcs() / 10; }

std::shared_ptr<const world::World> resting_world(std::string_view row) {
  const std::int64_t npcs = resting_npcs();
  using fmt::arg;
  return TownFiles({.world_text = fmt::format(
                        kRestingWorld, arg("side", std::ceil(std::sqrt(10 * npcs))),
                        arg("houses", npcs / 10), arg("wells", npcs / 20),
                        arg("benches", npcs * 3 / 4), arg("npcs", npcs), arg("row", row))})
      .load();
}

void compare_with_idle(Report& report, const std::string& name, std::string_view row,
                       std::string_view gauge) {
  // Less than it would take only to read one field of each NPC.
  constexpr double kNothingNs = 0.2;
  sim::Simulation idle(resting_world("go: corner, do: idle"), {.threads = 1});
  sim::Simulation resting(resting_world(row), {.threads = 1});
  tick_ms(idle, 2 * kSocialSettlingS * proto::kTicksPerSecond);
  tick_ms(resting, 2 * kSocialSettlingS * proto::kTicksPerSecond);
  const std::uint64_t tree_ticks_before = resting.counters().tree_ticks;
  const Comparison tick = compare_ticks(idle, resting);
  const auto npcs = static_cast<double>(resting_npcs());
  report.note(name + ".idle_tick", tick.old_median, "ms");
  report.note(name + ".tick", tick.new_median, "ms");
  report.at_least(name + ".share", metric_of(resting, gauge) / npcs, 0.9);
  report.at_most(name + ".tree_ticks",
                 static_cast<double>(resting.counters().tree_ticks - tree_ticks_before), 0);
  report.at_most(name + ".added_ns_each", (tick.new_median - tick.old_median) * 1e6 / npcs,
                 kNothingNs);
}

void resting_ticks(Report& report) {
  compare_with_idle(report, "sitting", "go: bench, do: sit", "seats_occupied");
  compare_with_idle(report, "waiting", "go: well, do: idle", "queued");
}

const Part kResting("resting", resting_ticks);

}  // namespace
}  // namespace townsfolk::bench
