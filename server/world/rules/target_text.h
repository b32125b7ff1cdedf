#pragma once

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <optional>
#include <string>
#include <vector>

namespace townsfolk::world {

// Returns text such as "at least 80", or an empty string for no target.
inline std::string target_text(std::optional<double> low, std::optional<double> high) {
  if (!low) return high ? fmt::format("at most {}", *high) : "";
  if (!high) return fmt::format("at least {}", *low);
  return low == high ? fmt::format("{}", *low) : fmt::format("{} to {}", *low, *high);
}

// Describes the hours of an activity, from texts such as "from 07:00 to 12:00".
inline std::string allowed_text(const std::vector<std::string>& spans) {
  return spans.empty() ? "not allowed on this day" : "allowed " + absl::StrJoin(spans, " and ");
}

}  // namespace townsfolk::world
