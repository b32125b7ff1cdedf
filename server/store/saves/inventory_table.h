#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include "server/world/change/inventory.h"

// The table that a copy from before a change has beside those of a save. It tells what the copy
// holds, with no need to load its world.
namespace townsfolk::store {

struct InventoryRow {
  // As in SaveMetadata.
  std::uint64_t town_id = 0;
  proto::Tick tick = 0;
  std::shared_ptr<const world::Inventory> inventory;
};

// Throws StoreError.
void add_inventory(const std::filesystem::path& save, const InventoryRow& row);
// Nothing for a save with no such table. Throws DamagedState or StoreError.
std::optional<InventoryRow> read_inventory(const std::filesystem::path& save);

}  // namespace townsfolk::store
