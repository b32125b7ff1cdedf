#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <limits>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace townsfolk::nav {

inline constexpr float kBlockedCost = std::numeric_limits<float>::infinity();
inline constexpr float kCostMin = 0.1F;
inline constexpr float kCostMax = 100;
// Recast has 63 area ids.
inline constexpr std::size_t kCostRulesMax = 60;

// One entry of `map.costs`: a multiplier on distance, for the ground of that name.
struct CostRule {
  std::string name;
  float cost = 1;
};

// Reads a number from kCostMin to kCostMax, or the word `blocked`.
absl::StatusOr<float> parse_cost(std::string_view text);

// A kind of ground. All ground of one cost has one area id.
using AreaId = std::uint8_t;
inline constexpr AreaId kBlockedArea = 0;
inline constexpr AreaId kPlainArea = 1;

// Turns a level's names for its ground, such as materials, into area ids.
class Areas {
 public:
  explicit Areas(const std::vector<CostRule>& rules);

  // Gives nothing if no rule has that name. A reader calls it for every name that its level has,
  // so that check_all_used() can list them. An exact name wins, and then ASCII case is ignored in
  // names of more than one character.
  std::optional<AreaId> find(std::string_view name);
  // By area id.
  const std::vector<float>& costs() const { return costs_; }
  // Refuses a rule whose name the level lacks. `noun` is what the format's names are, such as
  // "material".
  absl::Status check_all_used(std::string_view noun) const;

 private:
  struct Entry {
    std::string name;
    AreaId area;
    bool is_used = false;
  };

  std::vector<Entry> entries_;
  std::vector<float> costs_{kBlockedCost, 1};
  std::set<std::string, std::less<>> seen_;
};

}  // namespace townsfolk::nav
