#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "server/world/change/inventory.h"
#include "server/world/diagnostics.h"
#include "server/world/world.h"

namespace townsfolk::world {

// Where a world that has goals gets the policy that plans its days.
struct PolicySource {
  // Without a policy, a world can be checked and trained for, but cannot run.
  bool wanted = true;
  // If this is empty, the policy comes from the cache, or is trained.
  std::filesystem::path file;
  std::function<void(float fraction)> progress;
};

// What the command line may override.
struct LoadOptions {
  // Scales every group and place that has a `count`, so that this many NPCs live in the town.
  std::optional<std::int64_t> npcs;
  std::optional<schedule::TimeOfDay> start;
  std::optional<std::uint64_t> seed;
  nav::BakeProgress progress;
  // For a reload: NPCs of this world keep their ids and homes, and no id goes to another NPC.
  std::shared_ptr<const World> previous;
  PolicySource policy;
  // The worlds before `previous` of which the town has copies. NPCs that were dropped from these
  // get their ids back if the file has them again, and the reload must then recover them.
  Inventories earlier;
};

struct LoadResult {
  // Null if there are errors.
  std::shared_ptr<const World> world;
  Diagnostics diagnostics;
};

LoadResult load_world(const std::filesystem::path& file, const LoadOptions& options = {});

}  // namespace townsfolk::world
