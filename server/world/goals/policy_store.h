#pragma once

#include <cstdint>
#include <memory>

#include "server/world/file/loading.h"
#include "server/world/goals/goal_rules.h"

namespace townsfolk::world {

// The seed of a training that was given none. It is not the world's, so that one policy serves
// every seed of a town.
inline constexpr std::uint64_t kTrainingSeed = 1;

// From a save's sources, or the file that the options name; or else from the running world, from
// the cache, or by training, all three of which give the same. Null after reporting a file that
// cannot be used.
std::shared_ptr<const learning::Policy> obtain_policy(Loading& loading, const GoalRules& goals);

}  // namespace townsfolk::world
