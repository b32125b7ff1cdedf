#pragma once

#include <atomic>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "server/store/files/options.h"
#include "server/store/files/state_folder.h"
#include "server/store/saves/save_file.h"

namespace townsfolk::store {

// This many of the newest copies are always kept.
inline constexpr std::size_t kNewestCopiesKept = 3;
// Older copies are kept while they hold something that has not been brought back, up to this many
// copies in all.
inline constexpr std::size_t kCopiesMax = 10;

// What a reload takes back from earlier copies, both as journal entries and as opened towns.
struct Recovered {
  std::vector<Recover> entries;
  std::vector<sim::EarlierTown> towns;
  // What ChangeCopies::keep() gave, so that the reload need not write the town's state again.
  std::optional<sim::Snapshot> state;
};

// Copies of a town from just before each change of its world. Only one thread may use it at a time.
class ChangeCopies {
 public:
  // For a town with no state folder. Copies stay in memory, and are made only when a change drops
  // something.
  explicit ChangeCopies(Log log) : log_(std::move(log)) {}
  // Finds the folder's copies of the town that has this metadata.
  ChangeCopies(const StateFolder& folder, const SaveMetadata& metadata, proto::Tick tick, Log log);

  // Call before the town is reloaded into `next`. It does nothing if the world is the same. It
  // throws StoreError if the copy cannot be kept, and the town must then stay as it is. If it
  // makes a copy, it also gives the town's state for the reload.
  std::optional<sim::Snapshot> keep(const sim::Simulation& town, const SaveMetadata& metadata,
                                    const world::World& next);

  // Returns the value for world::LoadOptions::earlier.
  world::Inventories inventories();
  // Opens each copy that has something for `next`, a world that was loaded with inventories().
  // Throws StoreError.
  Recovered recover(const world::World& running, const world::World& next,
                    const sim::Options& options) const;

  // Any thread may call it.
  std::size_t count() const { return count_; }

 private:
  struct Copy {
    // The inventory is null for a file that cannot give anything back, such as one of another town.
    std::shared_ptr<const world::Inventory> inventory;
    // A copy is in a file, or else in `in_memory`.
    std::filesystem::path file;
    std::optional<Recover> in_memory;
  };

  void write_file(PendingSave save, Copy& copy);
  void prune(std::shared_ptr<const world::Inventory> running);

  const StateFolder* folder_ = nullptr;
  Log log_;
  // The copies, newest first.
  std::vector<Copy> copies_;
  std::atomic<std::size_t> count_ = 0;
};

}  // namespace townsfolk::store
