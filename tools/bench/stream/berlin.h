#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "tools/bench/harness/harness.h"

namespace townsfolk::bench {

// The town sets out for lunch a game minute later.
inline constexpr const char* kBerlinStart = "11:59";

// Nothing, and `what` is reported as unmeasured, where the shared data is absent.
inline std::optional<std::filesystem::path> find_berlin(Report& report, std::string_view what) {
  std::filesystem::path file = shared_folder() / "worlds" / "berlin.yaml";
  if (exists(file)) return file;
  report.unmeasured(what, "no worlds/berlin.yaml: set TOWNSFOLK_SHARED to its folder");
  return std::nullopt;
}

}  // namespace townsfolk::bench
