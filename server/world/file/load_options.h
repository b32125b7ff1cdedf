#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "server/world/change/inventory.h"
#include "server/world/rules/world.h"
#include "server/world/yaml/diagnostics.h"

namespace townsfolk::world {

// Where a world that has goals gets the policy that plans its days.
struct PolicySource {
  // Without a policy, a world can be checked and trained for, but cannot run.
  bool wanted = true;
  // If this is empty, the policy comes from the cache, or is trained.
  std::filesystem::path file;
  std::function<void(float fraction)> progress;
};

// A condition that is written outside the world's files, as in a test.
struct OutsideCondition {
  std::string text;
  std::string file;
  Position at;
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
  // The worlds before `previous` for which the server has kept copies of the town. An NPC that was
  // dropped from one of them gets its id back if the file has it again. The reload must then
  // recover its state.
  Inventories earlier;
  // YAML that replaces built_in_minds(), to load the world as a release with other defaults would.
  // A save does not keep it.
  std::optional<std::string> default_minds;
  // They are compiled with the world, as World::outside_conditions. A save does not keep them.
  std::vector<OutsideCondition> conditions;
  // Called even after errors, if the level was read. It may use only the name, the files, the
  // ground and the places.
  std::function<void(const World&)> on_laid_out;
};

struct LoadResult {
  // Null if there are errors.
  std::shared_ptr<const World> world;
  Diagnostics diagnostics;
};

}  // namespace townsfolk::world
