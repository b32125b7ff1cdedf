#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "proto/ids.h"
#include "server/sim/town/district.h"

namespace townsfolk::sim {

enum class Phase : std::uint8_t { kCommands, kWake, kDecide, kMove, kInterest, kReact, kChanges };
inline constexpr std::array<std::string_view, 7> kPhaseNames = {
    "commands", "wake", "decide", "move", "interest", "react", "changes"};

inline constexpr int kThreadsMax = 256;
// Walkers and creatures choose their way in cycles of this many ticks, which a skip must not break.
inline constexpr proto::Tick kSkipStepTicks = 4;

struct Options {
  // 0 takes one for each core. It has no effect on the results.
  int threads = 0;
  // In a larger town, NPCs that no client is near take fewer steps and do not avoid each other.
  std::int64_t full_detail_npcs_max = 50'000;
  bool record_trace = false;
  // The day on which a new town starts.
  std::int64_t start_day = 1;
  // If set, it runs only that share of the town, and Simulation::border() joins it to the rest.
  std::optional<District> district;
  // Called as each phase ends. The simulation has no clock, so whoever wants times takes them here.
  std::function<void(Phase)> phase_ended;
  // Given a line the first time that a tree fails at each of its nodes.
  std::function<void(const std::string&)> warn;
};

}  // namespace townsfolk::sim
