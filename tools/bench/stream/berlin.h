#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "tools/bench/harness/harness.h"

namespace townsfolk::bench {

// The town leaves for lunch one game minute after this time.
inline constexpr const char* kBerlinStart = "11:59";

// If the shared data is absent, reports `what` as unmeasured and returns nothing.
inline std::optional<std::filesystem::path> find_berlin(Report& report, std::string_view what) {
  std::filesystem::path file = shared_folder() / "worlds" / "berlin.yaml";
  if (exists(file)) return file;
  report.unmeasured(what, "no worlds/berlin.yaml: set TOWNSFOLK_SHARED to its folder");
  return std::nullopt;
}

}  // namespace townsfolk::bench
