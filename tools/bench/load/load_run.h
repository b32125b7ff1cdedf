#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/bench/harness/harness.h"
#include "tools/bench/processes/running_server.h"

namespace townsfolk::bench {

// A server's metrics at the two ends of a measurement.
struct ServerSpan {
  MetricValues before;
  MetricValues after;
  double seconds = 0;

  double rise(const std::string& series) const { return after.at(series) - before.at(series); }
  double ticks() const { return rise("townsfolk_tick_duration_seconds_count"); }
  double ms_per_tick(const std::string& series) const { return rise(series) * 1000 / ticks(); }
};

// Reports, under `name`, whether the server held 20 Hz, with notes on where the time went.
void report_server(const ServerSpan& span, const std::string& name, Report& report);
double walking_share(const MetricValues& metrics);

struct LoadPlan {
  // For `serve`.
  std::vector<std::string> server_arguments;
  // Extra arguments for `bot`, besides those made from the next three fields.
  std::vector<std::string> bot_arguments;
  int clients = 0;
  int duration_s = 60;
  bool verify = false;
  // The bots start once this share of the NPCs is walking, or after two minutes.
  double wait_for_walking_share = 0;
};

// The first two figures cover the server's whole run. The others cover the time that the bots ran.
struct LoadFigures {
  double start_s = 0;
  double peak_memory_bytes = 0;
  double server_cores = 0;
  // The lowest of the readings, which are one a second.
  double walking_share_min = 0;
  double compared = 0;
  double mismatches = 0;
};

// Runs `serve` with `bot` beside it. Reports, under `name`, whether the server held 20 Hz and
// every bot stayed, with notes on where the time went; and returns the other figures.
LoadFigures run_load(const LoadPlan& plan, std::string_view name, Report& report);

}  // namespace townsfolk::bench
