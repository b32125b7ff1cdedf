#include <fmt/core.h>

#include <fstream>
#include <stdexcept>

#include "server/sim/simulation.h"
#include "server/world/load.h"
#include "tools/bench/behaviour/workload.h"
#include "tools/bench/harness/harness.h"
#include "tools/bench/harness/temporary_folder.h"

namespace townsfolk::bench {
namespace {

// The same workers in a real town. All start tired, and here the rest takes an hour.
std::shared_ptr<const world::World> resting_town() {
  std::string text = kWorkerWorld;
  const std::string_view short_rest = "wait: 1s";
  text.replace(text.find(short_rest), short_rest.size(), "wait: 1h");
  text += fmt::format(R"(
format: 1
map: {{size: [1000, 1000]}}
places: [{{name: field, at: [500, 500], radius: 490}}]
people: [{{role: worker, count: {}, schedule: [{{at: "0:00", go: field, do: work}}]}}]
)",
                      kWorkers);
  const TemporaryFolder folder;
  const auto file = folder.path() / "world.yaml";
  std::ofstream(file) << text;
  const world::LoadResult loaded = world::load_world(file);
  if (!loaded.world) throw std::logic_error(loaded.diagnostics.text());
  return loaded.world;
}

void let_everyone_wait(Report& report) {
  constexpr int kTicks = 1000;
  std::chrono::steady_clock::time_point woken;
  std::chrono::duration<double, std::nano> deciding{};
  sim::Options options{.threads = 1};
  options.phase_ended = [&](sim::Phase phase) {
    if (phase == sim::Phase::kWake) woken = std::chrono::steady_clock::now();
    if (phase == sim::Phase::kDecide) deciding += std::chrono::steady_clock::now() - woken;
  };
  sim::Simulation town(resting_town(), options);
  town.tick();
  if (town.counters().tree_ticks != kWorkers) throw std::logic_error("not every tree has started");
  deciding = {};
  for (int tick = 0; tick < kTicks; ++tick) town.tick();
  report.note("decide_phase_with_all_waiting", deciding.count() / kTicks / 1000, "us");
  report.at_most("ticks_of_waiting_trees",
                 static_cast<double>(town.counters().tree_ticks - kWorkers), 0);
}

const Part kWaiting("waiting", let_everyone_wait);

}  // namespace
}  // namespace townsfolk::bench
