#pragma once

#include <cstdint>
#include <memory>

#include "server/world/file/loading.h"
#include "server/world/rules/goal_rules.h"

namespace townsfolk::world {

// The default training seed. It is not the world's seed, so that one policy serves every seed of a
// town.
inline constexpr std::uint64_t kTrainingSeed = 1;

// Takes the policy from a save's sources, or from the file that the options name. Otherwise it
// comes from the running world, the cache or training, which all give the same policy. Returns null
// after reporting a file that cannot be used.
std::shared_ptr<const learning::Policy> obtain_policy(Loading& loading, const GoalRules& goals);

}  // namespace townsfolk::world
