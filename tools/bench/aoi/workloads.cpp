#include <oneapi/tbb/task_arena.h>

#include <limits>
#include <optional>
#include <string>

#include "tools/bench/aoi/trial.h"
#include "tools/bench/harness/harness.h"
#include "tools/bench/harness/measures.h"

namespace townsfolk::bench {
namespace {

constexpr InterestWorkload kPlayers = {};
constexpr InterestWorkload kEveryone = {.observers = 100'000, .range_m = 10};
constexpr InterestWorkload kHotSpotCrowds = {.in_hot_spots = 0.5};
constexpr InterestWorkload kTeleports = {.teleporting = 0.01};
constexpr InterestWorkload kFifthMoving = {.moving = 0.2};
constexpr InterestWorkload kMillion = {.entities = 1'000'000, .observers = 10'000};

// Methods take turns, so that a slow period of the machine affects them all.
constexpr int kRounds = 5;
constexpr int kTicksPerTurn = 9;
constexpr double kGridTarget = 3;

using MakeGrid = std::unique_ptr<InterestMethod> (*)(const Walkers&, float);

InterestTrial banded_trial(const InterestWorkload& workload, float hysteresis_m = 0) {
  return {workload,
          [=](const Walkers& walkers) { return make_banded_lists(walkers, hysteresis_m); }};
}

// A grid with whichever size of cell is fastest on this workload.
InterestTrial tuned_grid_trial(const InterestWorkload& workload, MakeGrid make) {
  const auto trial_with = [&](float cell_m) {
    return InterestTrial(workload, [=](const Walkers& walkers) { return make(walkers, cell_m); });
  };
  float best_m = 0;
  double best_ms = std::numeric_limits<double>::infinity();
  for (const float cell_m : {2.0F, 4.0F, 8.0F, 16.0F, 32.0F}) {
    InterestTrial trial = trial_with(cell_m);
    trial.run(3);
    if (trial.median_ms() >= best_ms) continue;
    best_ms = trial.median_ms();
    best_m = cell_m;
  }
  return trial_with(best_m);
}

void run_on_threads(int threads, InterestTrial& trial, int ticks) {
  tbb::task_arena(threads).execute([&] { trial.run(ticks); });
}

void report_speedup(Report& report, const std::string& what, const InterestTrial& ours,
                    const InterestTrial& baseline, std::optional<double> target) {
  report.note(what + "_ms", baseline.median_ms(), "ms a tick");
  const double speedup = baseline.median_ms() / ours.median_ms();
  if (!baseline.agrees_with(ours)) {
    report.unmeasured(what + "_speedup", "the baseline found different events");
  } else if (target) {
    report.at_least(what + "_speedup", speedup, *target);
  } else {
    report.note(what + "_speedup", speedup, "times");
  }
}

void compare_methods(Report& report, const std::string& name, const InterestWorkload& workload) {
  InterestTrial ours = banded_trial(workload);
  InterestTrial stored = tuned_grid_trial(workload, make_stored_grid);
  InterestTrial stateless = tuned_grid_trial(workload, make_stateless_grid);
  InterestTrial list(workload, make_global_list);
  for (int round = 0; round < kRounds; ++round) {
    run_on_threads(1, ours, kTicksPerTurn);
    stored.run(kTicksPerTurn);
    stateless.run(kTicksPerTurn);
    // The list can take seconds a tick.
    if (round == 0) list.run(1);
  }
  report.note(name + "_events", ours.events_per_tick(), "a tick");
  report.note(name + "_ms", ours.median_ms(), "ms a tick");
  report_speedup(report, name + "_global_list", ours, list, {});
  report_speedup(report, name + "_stored_grid", ours, stored, kGridTarget);
  report_speedup(report, name + "_stateless_grid", ours, stateless, kGridTarget);
}

// By the allocator's count, after the walkers have had a few seconds to mix.
double bytes_per_entity(const InterestWorkload& workload) {
  Walkers walkers(workload);
  const double before = heap_in_use_bytes();
  const std::unique_ptr<InterestMethod> method = make_banded_lists(walkers, 0);
  for (int tick = 0; tick < 60; ++tick) {
    walkers.advance();
    method->tick(walkers);
  }
  return (heap_in_use_bytes() - before) / workload.entities;
}

void measure_million(Report& report) {
  InterestTrial small = banded_trial(kPlayers);
  InterestTrial large = banded_trial(kMillion);
  InterestTrial stored = tuned_grid_trial(kMillion, make_stored_grid);
  InterestTrial stateless = tuned_grid_trial(kMillion, make_stateless_grid);
  for (int round = 0; round < kRounds; ++round) {
    run_on_threads(1, small, kTicksPerTurn);
    run_on_threads(1, large, kTicksPerTurn);
    stored.run(1);
    stateless.run(1);
  }
  report.note("million_ms", large.median_ms(), "ms a tick");
  report_speedup(report, "million_stored_grid", large, stored, {});
  report_speedup(report, "million_stateless_grid", large, stateless, kGridTarget);
  report.at_most("million_time_ratio", large.median_ms() / small.median_ms(), 30);
  report.at_most("million_bytes_per_entity",
                 tbb::task_arena(1).execute([] { return bytes_per_entity(kMillion); }), 32);
}

void measure_hysteresis(Report& report) {
  for (const auto& [name, workload] : {std::pair{"players", kPlayers}, {"everyone", kEveryone}}) {
    InterestTrial plain = banded_trial(workload);
    InterestTrial damped = banded_trial(workload, 1);
    // The margins start empty, and the rounds before they have filled are too cheap.
    for (InterestTrial* trial : {&plain, &damped}) trial->skip(100);
    for (int round = 0; round < kRounds; ++round) {
      for (InterestTrial* trial : {&plain, &damped}) run_on_threads(1, *trial, kTicksPerTurn);
    }
    report.note(name + std::string("_hysteresis_ms"), damped.median_ms(), "ms a tick");
    report.note(name + std::string("_hysteresis_cost"), damped.median_ms() / plain.median_ms(),
                "times");
  }
}

void measure_threads(Report& report) {
  for (const auto& [name, workload] :
       {std::pair{"players", kPlayers}, {"everyone", kEveryone}, {"million", kMillion}}) {
    InterestTrial one = banded_trial(workload);
    InterestTrial two = banded_trial(workload);
    for (int round = 0; round < kRounds; ++round) {
      run_on_threads(1, one, kTicksPerTurn);
      run_on_threads(2, two, kTicksPerTurn);
    }
    report.note(name + std::string("_two_threads_ms"), two.median_ms(), "ms a tick");
    report_speedup(report, name + std::string("_one_thread"), two, one, {});
  }
}

const Part kPlayersPart("players",
                        [](Report& report) { compare_methods(report, "players", kPlayers); });
const Part kEveryonePart("everyone",
                         [](Report& report) { compare_methods(report, "everyone", kEveryone); });
const Part kHotSpotsPart("hot_spots", [](Report& report) {
  compare_methods(report, "hot_spots", kHotSpotCrowds);
});
const Part kTeleportsPart("teleports",
                          [](Report& report) { compare_methods(report, "teleports", kTeleports); });
const Part kFifthMovingPart("fifth_moving", [](Report& report) {
  compare_methods(report, "fifth_moving", kFifthMoving);
});
const Part kMillionPart("million", measure_million);
const Part kHysteresisPart("hysteresis", measure_hysteresis);
const Part kThreadsPart("threads", measure_threads);

}  // namespace
}  // namespace townsfolk::bench
