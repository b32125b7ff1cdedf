#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>

namespace townsfolk::world {

// Returns text such as "at least 80", or an empty string for no target.
inline std::string target_text(std::optional<double> low, std::optional<double> high) {
  if (!low) return high ? fmt::format("at most {}", *high) : "";
  if (!high) return fmt::format("at least {}", *low);
  return low == high ? fmt::format("{}", *low) : fmt::format("{} to {}", *low, *high);
}

}  // namespace townsfolk::world
