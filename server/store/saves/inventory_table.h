#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include "server/world/change/inventory.h"

// An extra table in a copy from before a change of world. It says what the copy holds, so that the
// copy's world need not be loaded.
namespace townsfolk::store {

struct InventoryRow {
  // The same number as SaveMetadata::town_id.
  std::uint64_t town_id = 0;
  proto::Tick tick = 0;
  std::shared_ptr<const world::Inventory> inventory;
};

// Throws StoreError.
void add_inventory(const std::filesystem::path& save, const InventoryRow& row);
// Returns nothing for a save with no such table. Throws DamagedState or StoreError.
std::optional<InventoryRow> read_inventory(const std::filesystem::path& save);

}  // namespace townsfolk::store
