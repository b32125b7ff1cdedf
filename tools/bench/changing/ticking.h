// Times the ticks of a town in this process.
#pragma once

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "server/sim/simulation.h"
#include "tools/bench/harness/measures.h"
#include "tools/bench/turns/turns.h"

namespace townsfolk::bench {

// Runs that many ticks, and gives the mean CPU time of one.
inline double tick_ms(sim::Simulation& town, int ticks = 1) {
  const double start_ms = processor_ms();
  for (int tick = 0; tick < ticks; ++tick) town.tick();
  return (processor_ms() - start_ms) / ticks;
}

// The two towns take 60 turns of 24 ticks each. `on_round` is called before each pair of turns.
inline Comparison compare_ticks(
    sim::Simulation& baseline, sim::Simulation& other,
    const std::function<void(int)>& on_round = [](int) {}) {
  const auto turn_of = [](sim::Simulation& each) {
    return [&each] { return Costs{{"tick", tick_ms(each, 24)}}; };
  };
  return compare_in_turns(60, turn_of(baseline), turn_of(other), on_round).at("tick");
}

// Throws if the town has no such metric.
inline double metric_of(const sim::Simulation& town, std::string_view name) {
  const std::vector<sim::Metric> metrics = town.counters().measures;
  const auto metric = std::ranges::find(metrics, name, &sim::Metric::name);
  if (metric == metrics.end()) throw std::runtime_error("no metric is named " + std::string(name));
  return metric->value;
}

}  // namespace townsfolk::bench
