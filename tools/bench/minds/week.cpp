// Measures how much of the heap an NPC of the village takes, day by day for a week.
#include <fmt/core.h>

#include <array>

#include "server/sim/simulation.h"
#include "tools/bench/harness/harness.h"
#include "tools/bench/harness/measures.h"
#include "tools/bench/minds/minded_town.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::bench {
namespace {

constexpr int kWeekDays = 7;

struct Week {
  std::array<double, kWeekDays> heap_bytes{};
  double cells_per_npc = 0;
};

Week live_a_week(int npcs) {
  const std::shared_ptr<const world::World> world = load_village(npcs);
  Week week;
  const double before_bytes = heap_in_use_bytes();
  sim::Simulation village(world, {.threads = 1});
  for (double& bytes : week.heap_bytes) {
    for (std::int64_t tick = 0; tick < world->clock.ticks_per_day; ++tick) village.tick();
    bytes = heap_in_use_bytes() - before_bytes;
  }
  for (int npc = 0; npc < npcs; ++npc) {
    v1::Explanation explanation;
    village.explain_modules(npc, explanation);
    week.cells_per_npc += 1.0 * explanation.mind().cells_used() / npcs;
  }
  return week;
}

// The difference between two sizes of town leaves out the fixed cost of a town.
void measure_week(Report& report) {
  constexpr int kFew = 10;
  constexpr int kMany = 160;
  const Week few = live_a_week(kFew);
  const Week many = live_a_week(kMany);
  const auto per_npc = [&](int day) {
    return (many.heap_bytes[day - 1] - few.heap_bytes[day - 1]) / (kMany - kFew);
  };
  for (int day = 1; day <= kWeekDays; ++day) {
    report.note(fmt::format("week.day_{}", day), per_npc(day),
                fmt::format("bytes an NPC, of {:.0f} in all", many.heap_bytes[day - 1]));
  }
  report.note("week.cells", many.cells_per_npc, "in use for each NPC");
  report.at_most("week.bytes_per_npc", per_npc(kWeekDays), 1500);
  report.at_most("week.day_7_vs_day_5", per_npc(kWeekDays) / per_npc(5), 1.01);
}

const Part kWeek("week", measure_week);

}  // namespace
}  // namespace townsfolk::bench
