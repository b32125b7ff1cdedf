#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "tools/scenario/tests/failure.h"
#include "tools/scenario/tests/test_files.h"

namespace townsfolk::scenario {

// Runs a new town, and gives the first failure of each kind and of each expectation. The world must
// have the test's seed and start.
std::vector<Failure> run_test(const Test& test, std::shared_ptr<const world::World> world,
                              sim::Options options,
                              const std::function<void(double fraction)>& progress);

}  // namespace townsfolk::scenario
