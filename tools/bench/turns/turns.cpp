#include "tools/bench/turns/turns.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <vector>

namespace townsfolk::bench {
namespace {

// Interpolates between the two nearest values.
double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  const double position = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)],
                   position - static_cast<double>(below));
}

std::vector<double> samples_of(const std::string& name, const std::vector<Costs>& turns) {
  std::vector<double> samples;
  for (const Costs& costs : turns) {
    const auto cost = costs.find(name);
    if (cost == costs.end() || !std::isfinite(cost->second) || cost->second <= 0) {
      throw std::runtime_error("a turn did not measure a positive value for " + name);
    }
    samples.push_back(cost->second);
  }
  return samples;
}

}  // namespace

std::map<std::string, Comparison> compare_in_turns(int rounds, const Turn& old_turn,
                                                   const Turn& new_turn,
                                                   const std::function<void(int)>& on_round) {
  std::vector<Costs> old_costs;
  std::vector<Costs> new_costs;
  for (int round = 1; round <= rounds; ++round) {
    on_round(round);
    const bool old_first = round % 2 == 1;
    if (old_first) old_costs.push_back(old_turn());
    new_costs.push_back(new_turn());
    if (!old_first) old_costs.push_back(old_turn());
  }

  std::map<std::string, Comparison> comparisons;
  for (const auto& [name, first_value] : old_costs.at(0)) {
    const std::vector<double> old_samples = samples_of(name, old_costs);
    const std::vector<double> new_samples = samples_of(name, new_costs);
    std::vector<double> ratios(old_samples.size());
    std::ranges::transform(new_samples, old_samples, ratios.begin(), std::divides());
    comparisons[name] = {.old_median = quantile(old_samples, 0.5),
                         .new_median = quantile(new_samples, 0.5),
                         .ratio = quantile(ratios, 0.5),
                         .spread = quantile(ratios, 0.75) - quantile(ratios, 0.25)};
  }
  return comparisons;
}

}  // namespace townsfolk::bench
