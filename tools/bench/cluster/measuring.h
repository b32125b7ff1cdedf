#pragma once

#include <string_view>
#include <vector>

#include "tools/bench/clusters/audience.h"
#include "tools/bench/clusters/census.h"
#include "tools/bench/load/load_run.h"

namespace townsfolk::bench {

// Thousands of spectators would starve the servers if they read every frame as it came.
inline constexpr std::chrono::milliseconds kThrongTurn(400);

// A cluster that does not start or recover fails its part, and the other parts still run.
void run_guarded(std::string_view name, void (*run)(Report&), Report& report);

void sleep_s(double seconds);
// Measures each node over the same period.
std::vector<ServerSpan> watch_nodes(const std::vector<RunningServer*>& nodes, double seconds);
double cores_of(const ServerSpan& span);
void await_walkers(const RunningServer& server);
double npcs_in_view_mean(const Audience& audience);
void report_census(const Census& census, const std::string& name, Report& report);

}  // namespace townsfolk::bench
