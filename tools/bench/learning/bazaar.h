#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "cognition/learning/trials.h"

// A rule set whose best days are known exactly. It has its own arithmetic, separate from the
// product's, so that it can score the product's plans and give the baselines a specialised model.
namespace townsfolk::bench::bazaar {

// Wealth, energy, joy and skill.
using Values = std::array<std::int8_t, 4>;

struct Case {
  Values start{};
  Values target{};
  int optimal = 0;
  int greedy = 0;
};

// Empty if the file cannot be read.
std::vector<Case> read_cases(const std::filesystem::path& file);

// The same rules in the product's form. to_trial() converts a case.
learning::Rules product_rules();
learning::Trial to_trial(const Case& given);

// Returns nothing for a day that breaks a rule, or that ends before nightfall.
std::optional<int> score_of(const Case& given, std::span<const learning::Step> day);

// Searches hour by hour, keeping the best way to each distinct state. With no limit on the states
// kept for an hour it is exact dynamic programming, and with one it is a beam search.
class Search {
 public:
  static constexpr std::size_t kExact = SIZE_MAX;

  int best_score(const Case& given, std::size_t width);

 private:
  struct Entry {
    std::uint32_t state;
    int score;
  };

  void offer(int hour, std::uint32_t state, int score);

  // The states of the present hour and of the two that a move can reach. `slots_` is a hash index
  // of them.
  std::array<std::vector<Entry>, 3> entries_;
  std::array<std::vector<std::uint32_t>, 3> slots_;
};

}  // namespace townsfolk::bench::bazaar
