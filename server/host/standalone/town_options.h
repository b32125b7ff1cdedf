#pragma once

#include <filesystem>
#include <functional>

#include "server/host/standalone/loaded_world.h"
#include "server/store/files/options.h"
#include "server/world/load.h"

namespace townsfolk::host {

inline constexpr const char* kWorldHasErrors = "nothing was started: mend the world file";

// Where a town's world comes from, and where its state is stored.
struct TownOptions {
  // Loads the world of a new town. If it returns null, it has already reported the errors.
  std::function<WorldPointer()> load_world;
  // Loads the world again, on the reload thread. The arguments are for
  // world::LoadOptions::previous and world::LoadOptions::earlier.
  std::function<world::LoadResult(WorldPointer running, world::Inventories earlier)> reload_world;
  // Whether the world is reloaded when its files are saved.
  bool watch = false;
  store::Options storage;
  // The file that `load_world` reads. A saved world is compared with it, to see if it is current.
  // If this is empty, a saved world is current as long as its own files have not changed.
  std::filesystem::path world_file;
  // The options that `load_world` uses.
  world::LoadOptions load_options;
};

}  // namespace townsfolk::host
