// The whole tick of a town from `new`, on one thread and on two, taking turns.

#include <fstream>

#include "server/sim/simulation.h"
#include "server/world/load.h"
#include "tools/bench/harness/harness.h"
#include "tools/bench/harness/temporary_folder.h"
#include "tools/generator/new_town.h"

namespace townsfolk::bench {
namespace {

world::LoadResult load_new_town(std::int64_t npcs) {
  const generator::NewTown town = generator::make_plain_town(npcs, 1);
  const TemporaryFolder temporary;
  const std::filesystem::path& folder = temporary.path();
  std::ofstream(folder / generator::kMapFileName) << town.map_text;
  std::ofstream(folder / generator::kWorldFileName) << town.world_text;
  return world::load_world(folder / generator::kWorldFileName);
}

void compare_threads(Report& report) {
  constexpr std::int64_t kNpcs = 100'000;
  constexpr int kWarmUpTicks = 100;
  constexpr int kRounds = 15;
  constexpr int kTicksPerRound = 20;
  const auto [world, found] = load_new_town(kNpcs);
  if (!world) {
    report.unmeasured("two_threads_speedup", found.text());
    return;
  }
  sim::Simulation one(world, {.threads = 1, .full_detail_npcs_max = kNpcs});
  sim::Simulation two(world, {.threads = 2, .full_detail_npcs_max = kNpcs});
  const auto run_ms = [](sim::Simulation& town, int ticks) {
    return time_ms([&] {
      for (int tick = 0; tick < ticks; ++tick) town.tick();
    });
  };
  run_ms(one, kWarmUpTicks);
  run_ms(two, kWarmUpTicks);
  double one_ms = 0;
  double two_ms = 0;
  for (int round = 0; round < kRounds; ++round) {
    one_ms += run_ms(one, kTicksPerRound);
    two_ms += run_ms(two, kTicksPerRound);
  }
  report.note("walking", one.counters().crowd.walking, "of 100,000");
  report.note("tick_on_one_thread", one_ms / (kRounds * kTicksPerRound), "ms");
  report.note("tick_on_two_threads", two_ms / (kRounds * kTicksPerRound), "ms");
  if (one.state_hash() == two.state_hash()) {
    report.at_least("two_threads_speedup", one_ms / two_ms, 1.6);
  } else {
    report.unmeasured("two_threads_speedup", "the two towns ended in different states");
  }
}

const Part kThreads("threads", compare_threads);

}  // namespace
}  // namespace townsfolk::bench
