#pragma once

#include <compare>
#include <string>

namespace townsfolk::bench {

// One run of `serve` on a town from `new`, with bots beside it.
struct TrialPlan {
  bool is_release = false;
  int npcs = 1'000'000;
  int bots = 300;
  bool has_minds = false;
  bool has_state = false;
  // Kills the server just before its next save, and starts it again.
  bool kills = false;

  auto operator<=>(const TrialPlan&) const = default;
  std::string name() const;
};

struct TrialFigures {
  bool holds_20_hz() const;

  double ticks_per_s = 0;
  double share_within_50_ms = 0;
  double tick_ms = 0;
  double cores = 0;
  // The highest of the readings, which are one a second.
  double overload = 0;
  double memory_gb = 0;
  double disk_mb_per_s = 0;
  double restart_s = 0;
  double bots_lost = 0;
  double frames_per_s = 0;
  double bytes_per_visible_npc_s = 0;
  // These three come from spectators who stand at fixed points.
  double mismatches = 0;
  double position_error_max_m = 0;
  double overlapping_share = 0;
};

// Runs the trial the first time that it is asked for. Throws if a program fails.
const TrialFigures& run_trial(const TrialPlan& plan);

}  // namespace townsfolk::bench
