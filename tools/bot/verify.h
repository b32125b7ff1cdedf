#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/sdk/cpp/replica.h"

namespace townsfolk::bot {

// How far a replica may put an NPC from where it truly is.
inline constexpr float kPositionErrorMaxM = 0.25F;

// The sum of many comparisons.
struct Verdict {
  std::uint64_t samples = 0;
  // NPCs that were, or should have been, in view: once for each sample.
  std::uint64_t compared = 0;
  std::uint64_t mismatches = 0;
  float position_error_max_m = 0;
  // The first few mismatches, in words.
  std::vector<std::string> examples;
};

// Checks who is in view, doing what, and where. An NPC in the margin at the edge of view may be
// in or out, and an NPC that the sample lists as waiting for the byte budget is skipped.
void verify(const client::Replica& replica, const client::Sample& sample, float view_margin_m,
            Verdict& verdict);

}  // namespace townsfolk::bot
