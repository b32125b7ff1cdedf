#include "server/nav/level/costs.h"

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "server/nav/level/formats/text.h"

namespace townsfolk::nav {

absl::StatusOr<float> parse_cost(std::string_view text) {
  if (text == "blocked") return kBlockedCost;
  float cost = 0;
  if (absl::SimpleAtof({text.data(), text.size()}, &cost) && cost >= kCostMin && cost <= kCostMax) {
    return cost;
  }
  return bad_level("this is not a cost; write a number from {} to {}, or 'blocked'", kCostMin,
                   kCostMax);
}

Areas::Areas(const std::vector<CostRule>& rules) {
  for (const CostRule& rule : rules) {
    const auto area = static_cast<AreaId>(std::ranges::find(costs_, rule.cost) - costs_.begin());
    if (area == costs_.size()) costs_.push_back(rule.cost);
    entries_.push_back({rule.name, area});
  }
}

std::optional<AreaId> Areas::find(std::string_view name) {
  constexpr std::size_t kNamesListedMax = 40;
  if (entries_.empty()) return std::nullopt;
  if (!name.empty() && seen_.size() < kNamesListedMax) seen_.emplace(name);
  auto found = std::ranges::find(entries_, name, &Entry::name);
  if (found == entries_.end() && name.size() > 1) {
    found = std::ranges::find_if(entries_, [&](const Entry& entry) {
      return absl::EqualsIgnoreCase(entry.name, {name.data(), name.size()});
    });
  }
  if (found == entries_.end()) return std::nullopt;
  found->is_used = true;
  return found->area;
}

absl::Status Areas::check_all_used(std::string_view noun) const {
  const auto unused = std::ranges::find(entries_, false, &Entry::is_used);
  if (unused == entries_.end()) return absl::OkStatus();
  return bad_level("`costs` names '{}', and the level has no such {}. {}", unused->name, noun,
                   seen_.empty() ? "It has none, so remove that entry"
                                 : fmt::format("Use one of '{}'", fmt::join(seen_, "', '")));
}

}  // namespace townsfolk::nav
