#pragma once

#include <nlohmann/json.hpp>

#include "tools/bench/clusters/cluster.h"

namespace townsfolk::bench {

// All that a director can learn of a paused town of at most 160 by 80 m, through the first gateway.
nlohmann::json dump_town(Cluster& cluster);

// Every value of `expected` must be in `actual`. A later release may add members to an object,
// and may move walkers a little differently in the one tick of a start.
void expect_dump_matches(const nlohmann::json& expected, const nlohmann::json& actual);

}  // namespace townsfolk::bench
