#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/bot/verify.h"

namespace townsfolk::bot {

// A histogram of durations, to the nearest tenth of a millisecond. Its size does not grow with a
// run.
class Durations {
 public:
  void add_us(double microseconds) {
    const double bucket = std::clamp(microseconds / kBucketUs + 0.5, 0.0, kBucketsMax);
    const auto index = static_cast<std::size_t>(bucket);
    if (index >= counts_.size()) counts_.resize(index + 1);
    ++counts_[index];
    ++total_;
  }

  // The shortest time that `share` of the durations do not exceed, or 0 if there are none.
  double quantile_ms(double share) const {
    std::uint64_t within = 0;
    for (std::size_t index = 0; index < counts_.size(); ++index) {
      within += counts_[index];
      if (static_cast<double>(within) >= share * static_cast<double>(total_)) {
        return static_cast<double>(index) * kBucketUs / 1000;
      }
    }
    return 0;
  }

 private:
  static constexpr double kBucketUs = 100;
  static constexpr double kBucketsMax = 1'000'000;

  std::vector<std::uint64_t> counts_;
  std::uint64_t total_ = 0;
};

// What all the players of one run have seen.
struct Tally {
  // Players that the server welcomed.
  std::uint32_t connected = 0;
  // Players that then received a complete view.
  std::uint32_t joined = 0;
  // Players that were disconnected before the end.
  std::uint32_t dropped = 0;
  // Why connections failed or were cut off, and how many for each cause.
  std::map<std::string, std::uint32_t> failures;
  // From the start of connecting until the view is complete.
  Durations join_times;
  // From when a tick was due on the server until its frame is applied.
  Durations frame_delays;
  std::uint64_t frames = 0;
  std::uint64_t bytes_received = 0;
  std::uint64_t greetings = 0;
  double player_seconds = 0;
  double visible_npc_seconds = 0;
  double walked_m = 0;
  // The fewest other players that any player had in view at the end.
  std::optional<std::uint32_t> players_in_view_min;
  Verdict verdict;

  // All players share one clock, so the fastest ping of any player gives the best estimate.
  double best_round_trip_us = std::numeric_limits<double>::infinity();
  double server_clock_offset_us = 0;

  double visible_mean() const { return ratio(visible_npc_seconds, player_seconds); }
  double bytes_per_visible_npc_s() const {
    return ratio(static_cast<double>(bytes_received), visible_npc_seconds);
  }
  double speed_mean_m_s() const { return ratio(walked_m, player_seconds); }

 private:
  static double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }
};

}  // namespace townsfolk::bot
