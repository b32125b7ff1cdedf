#include "server/store/saves/change_copies.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "server/store/journal/journal_replayer.h"
#include "server/store/saves/inventory_table.h"
#include "server/world/change/lost_homes.h"
#include "server/world/file/sources.h"

namespace townsfolk::store {
namespace {

bool have_same_rules(const world::Sources& one, const world::Sources& other) {
  return std::tie(one.files, one.npcs, one.seed, one.policy) ==
         std::tie(other.files, other.npcs, other.seed, other.policy);
}

// Whether an undo could bring something back from the copy that none of the later worlds has.
bool is_needed_for_undo(const world::Inventory& copy, const world::Inventories& later) {
  return !find_recovery(copy, later, copy).empty() || has_lost_homes(copy, later);
}

Recover read_copy(const std::filesystem::path& file) {
  constexpr std::size_t kPackedAtOnceBytes = 1 << 20;
  Save save = read_save(file);
  Recover entry{.rules = std::move(save.metadata.rules)};
  for (ByteView left = save.state; !left.empty();) {
    const std::size_t size = std::min(left.size(), kPackedAtOnceBytes);
    entry.packed_state.push_back(pack(left.first(size)));
    left = left.subspan(size);
  }
  return entry;
}

}  // namespace

ChangeCopies::ChangeCopies(const StateFolder& folder, const SaveMetadata& metadata,
                           proto::Tick tick, Log log)
    : folder_(&folder), log_(std::move(log)) {
  for (const std::filesystem::path& file : folder.change_copies()) {
    Copy& copy = copies_.emplace_back(Copy{.file = file});
    try {
      const std::optional<InventoryRow> row = read_inventory(file);
      // If a backup was restored into this folder, a copy may be newer than the town.
      if (row && row->town_id == metadata.town_id && row->tick <= tick) {
        copy.inventory = row->inventory;
      }
    } catch (const std::runtime_error& error) {
      log_.warning(
          fmt::format("nothing can be brought back from {}: {}", file.string(), error.what()));
    }
  }
  count_ = copies_.size();
}

std::optional<sim::Snapshot> ChangeCopies::keep(const sim::Simulation& town,
                                                const SaveMetadata& metadata,
                                                const world::World& next) {
  if (have_same_rules(*town.world().sources, *next.sources)) return std::nullopt;
  Copy copy{world::inventory_of(town.world())};
  const std::shared_ptr<const world::Inventory> coming = world::inventory_of(next);
  sim::Snapshot state;
  const auto write = [&](const sim::SaveSink& sink, const sim::RecordVisitor& visit) {
    state = town.save_for_reload(sink, visit);
  };
  if (folder_ != nullptr) {
    write_file({town, metadata, write}, copy);
    log_.info(fmt::format("the town as it was before this change is in {}", copy.file.string()));
  } else if (is_needed_for_undo(*copy.inventory, {coming})) {
    copy.in_memory =
        Recover{metadata.rules, pack_pieces([&](const auto& sink) { write(sink, nullptr); })};
  } else {
    return std::nullopt;
  }
  copies_.insert(copies_.begin(), std::move(copy));
  prune(coming);
  return state;
}

void ChangeCopies::write_file(PendingSave save, Copy& copy) {
  const InventoryRow row{save.metadata.town_id, save.town_row.tick, copy.inventory};
  const std::filesystem::path draft = folder_->change_draft();
  copy.file = folder_->newest_change_copy();
  unlink(draft.c_str());
  try {
    write_save(draft, std::move(save));
    add_inventory(draft, row);
    const std::filesystem::path moved_to = folder_->number_newest_change_copy();
    for (Copy& older : copies_) {
      if (older.file == copy.file) older.file = moved_to;
    }
    folder_->adopt_change_draft();
  } catch (const StoreError& error) {
    unlink(draft.c_str());
    throw StoreError(
        fmt::format("no copy of the town could be kept from before the change, so the world stays "
                    "as it was: {}",
                    error.what()));
  }
}

void ChangeCopies::prune(std::shared_ptr<const world::Inventory> running) {
  world::Inventories later = {std::move(running)};
  const std::size_t always_kept = folder_ != nullptr ? kNewestCopiesKept : 0;
  std::vector<Copy> kept;
  for (std::size_t index = 0; index < copies_.size(); ++index) {
    Copy& copy = copies_[index];
    const bool is_needed = copy.inventory && is_needed_for_undo(*copy.inventory, later);
    if (copy.inventory) later.push_back(copy.inventory);
    if (index < always_kept || (is_needed && kept.size() < kCopiesMax)) {
      kept.push_back(std::move(copy));
      continue;
    }
    if (is_needed) {
      log_.warning(
          fmt::format("the oldest copy of the town is deleted, as at most {} are kept; "
                      "what was dropped after it can no longer be brought back",
                      kCopiesMax));
    }
    if (!copy.file.empty()) unlink(copy.file.c_str());
  }
  copies_ = std::move(kept);
  count_ = copies_.size();
}

world::Inventories ChangeCopies::inventories() {
  // An operator may delete a copy at any time.
  std::erase_if(copies_, [](const Copy& copy) {
    return !copy.in_memory && access(copy.file.c_str(), F_OK) != 0;
  });
  world::Inventories all;
  for (const Copy& copy : copies_) {
    if (copy.inventory) all.push_back(copy.inventory);
  }
  return all;
}

Recovered ChangeCopies::recover(const world::World& running, const world::World& next,
                                const sim::Options& options) const {
  Recovered recovered;
  if (copies_.empty()) return recovered;
  const std::shared_ptr<const world::Inventory> coming = world::inventory_of(next);
  world::Inventories later = {world::inventory_of(running)};
  for (const Copy& copy : copies_) {
    if (!copy.inventory) continue;
    world::Recovery recovery = find_recovery(*copy.inventory, later, *coming);
    later.push_back(copy.inventory);
    if (recovery.empty()) continue;
    try {
      Recover entry = copy.in_memory ? *copy.in_memory : read_copy(copy.file);
      entry.recovery = std::move(recovery);
      recovered.towns.push_back(open_earlier_town(entry, options));
      recovered.entries.push_back(std::move(entry));
    } catch (const DamagedState& damage) {
      throw StoreError(fmt::format(
          "this change brings back what {} holds, and that file is damaged: {}; to go on without "
          "it, move it out of the folder",
          copy.file.string(), damage.what()));
    }
  }
  return recovered;
}

}  // namespace townsfolk::store
