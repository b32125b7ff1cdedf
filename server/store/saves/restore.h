#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "server/store/files/options.h"
#include "server/store/files/state_folder.h"
#include "server/store/saves/save_file.h"

namespace townsfolk::store {

struct RestoreOptions {
  sim::Options simulation;
  // If set, it may change the paths of a world that is about to be loaded to where its files are
  // now.
  std::function<void(world::Sources&)> relocate;
  nav::BakeProgress progress;
};

// A town's last state: its save, with its journal applied.
struct Restored {
  std::unique_ptr<sim::Simulation> town;
  std::shared_ptr<const world::World> world;
  SaveMetadata metadata;
  // The town's tick in the save.
  proto::Tick saved_tick = 0;
  // The count of entries in the save.
  std::uint64_t saved_entry_count = 0;
  // Whether the journal has every entry up to the restored state.
  bool journal_continues = false;
  // The first tick of the journal whose result differed in this replay.
  std::optional<proto::Tick> diverged_at;
  // Journal files that follow a save which was never finished.
  std::vector<std::filesystem::path> strays;
};

// The town is null if the folder has none. It changes no file, and throws StoreError.
Restored restore(const StateFolder& folder, const RestoreOptions& options);

}  // namespace townsfolk::store
