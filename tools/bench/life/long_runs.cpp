// Runs that take too long for a test: the reef on ten seeds, and a million births and deaths.
#include <fmt/core.h>

#include <algorithm>

#include "server/world/load.h"
#include "tools/bench/harness/harness.h"
#include "tools/bench/life_runs/runs.h"

namespace townsfolk::bench {
namespace {

void measure_reef(Report& report) {
  constexpr int kSeeds = 10;
  constexpr int kGenerations = 50;
  int lasted = 0;
  double nearest_to_cap = 0;
  double worst_ledger_error = 0;
  double unaccounted = 0;
  for (int seed = 1; seed <= kSeeds; ++seed) {
    const auto [world, found] =
        world::load_world(TOWNSFOLK_EXAMPLES "/reef/world.yaml", {.seed = seed});
    if (!world) return report.unmeasured("reef_seeds_lasted", found.text());
    const LineRun run = run_generations(world, kGenerations);
    for (const LineRun::Species& species : run.species) {
      report.note(fmt::format("seed_{}_{}", seed, species.name), species.generation,
                  fmt::format("generations, between {} and {} of a cap of {}", species.least,
                              species.most, species.cap));
      nearest_to_cap =
          std::max(nearest_to_cap, species.capped > 0 ? 1 : 1.0 * species.most / species.cap);
    }
    lasted +=
        std::ranges::all_of(run.species, [](const auto& each) { return each.least > 0; }) ? 1 : 0;
    worst_ledger_error = std::max(worst_ledger_error, run.worst_ledger_error);
    unaccounted += static_cast<double>(run.unaccounted);
  }
  report.at_least("reef_seeds_lasted", lasted, kSeeds);
  report.at_most("reef_highest_share_of_cap", nearest_to_cap, 0.95);
  report.at_most("reef_ledger_error", worst_ledger_error, 1e-9);
  report.at_most("reef_creatures_unaccounted", unaccounted, 0);
}

void measure_churn(Report& report) {
  constexpr std::uint64_t kLives = 1'000'000;
  const ChurnRun run = run_churn(5000, kLives);
  report.note("churn_heap", run.late_heap_bytes / 1e6, "MB");
  report.note("churn_births_seen", static_cast<double>(run.births_seen), "by the client");
  report.note("churn_deaths_seen", static_cast<double>(run.deaths_seen), "by the client");
  report.at_least("churn_lives", static_cast<double>(std::min(run.births, run.deaths)), kLives);
  report.at_most("churn_heap_growth", run.late_heap_bytes / run.early_heap_bytes, 1.02);
  report.at_most("churn_mistakes", static_cast<double>(run.mistakes), 0);
}

const Part kReef("reef", measure_reef);
const Part kChurn("churn", measure_churn);

}  // namespace
}  // namespace townsfolk::bench
