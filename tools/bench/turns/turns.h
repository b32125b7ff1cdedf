#pragma once

#include <functional>
#include <map>
#include <string>

namespace townsfolk::bench {

// Measured costs, by name. A lower value is better.
using Costs = std::map<std::string, double>;
// Measures one program once. Every call must return the same names.
using Turn = std::function<Costs()>;

// One cost of two programs, over all rounds.
struct Comparison {
  // The largest ratio that passes: 5% slower.
  static constexpr double kRatioMax = 1.05;

  double old_median = 0;
  double new_median = 0;
  // The median of the rounds' ratios, new over old. The two turns of a round run one after the
  // other, so a slow change in the machine's speed or in the town's load cancels out.
  double ratio = 0;
  // The interquartile range of the rounds' ratios.
  double spread = 0;

  bool passes() const { return ratio <= kRatioMax; }
};

// Gives each program one turn in each round, in the order A B, B A, A B and so on. Calls
// `on_round` with the number of each round, from 1, before it. `rounds` must be at least 1.
// Throws if a cost is missing from a turn, or is not a positive number.
std::map<std::string, Comparison> compare_in_turns(int rounds, const Turn& old_turn,
                                                   const Turn& new_turn,
                                                   const std::function<void(int)>& on_round);

}  // namespace townsfolk::bench
