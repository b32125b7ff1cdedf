#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "server/sim/simulation.h"
#include "tools/bench/harness/harness.h"

namespace townsfolk::bench {

// The most that a cost may grow at ten times the size. Both leave room for the processor's caches,
// which hold less of the larger input.
inline constexpr double kFlat = 3;
inline constexpr double kLinear = 20;

// Prints both costs, and judges their ratio.
void report_growth(Report& report, std::string_view what, double small_us, double large_us,
                   double growth_max);

// Makes an order from Protobuf's text format. Throws if the text is wrong.
proto::Command order_from(const std::string& text);
// Throws if an order was refused.
void demand_done(const proto::Changes& changes);

// The processor time of one call.
double time_us(const std::function<void()>& work);
// Calls `measure` with each number below `rounds`, and gives the median of its results.
double median_over(int rounds, const std::function<double(int)>& measure);

}  // namespace townsfolk::bench
