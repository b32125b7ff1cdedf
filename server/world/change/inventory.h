#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "server/world/change/entry_identity.h"

// What a change of world drops, and what a later change brings back.
namespace townsfolk::world {

struct World;

enum class MindLevel : std::uint8_t { kNone, kMind, kMindWithMemory };

// Who and what a world has room for. It is small enough to keep for each earlier world of a town.
struct Inventory {
  std::vector<EntryIdentity> entries;
  std::vector<MindLevel> minds;  // By entry.
  std::vector<std::string> place_names;
  std::vector<proto::PlaceId> homes;  // By id.
  std::uint32_t spawn_room = 0;
  // The name of each attribute, and a number that is equal for types whose values carry over.
  std::set<std::pair<std::string, std::uint32_t>> attributes;
  std::map<std::string, std::uint32_t> species_caps;
};

// A town's worlds, the newest first.
using Inventories = std::vector<std::shared_ptr<const Inventory>>;

std::shared_ptr<const Inventory> inventory_of(const World& world);

// What to take from the town as it was in an earlier world. Entries are indices into that world's.
struct Recovery {
  // NPCs of the world file.
  std::vector<proto::NpcId> npcs;
  // The NPCs that were spawned like these entries come back.
  std::set<std::uint32_t> entries;
  // So do the other spawned NPCs, after the first this many.
  std::uint32_t spawned_kept = UINT32_MAX;
  // The NPCs of these entries get their minds back.
  std::set<std::uint32_t> minds;
  std::set<std::string> attributes;
  // The creatures of each species come back, after the first this many.
  std::map<std::string, std::uint32_t> species_kept;

  bool empty() const;
};

// All that `earlier` had room for, none of the `later` worlds had, and `next` has. Whatever one of
// the later worlds had is in a newer state there, or was removed on purpose.
Recovery find_recovery(const Inventory& earlier,
                       std::span<const std::shared_ptr<const Inventory>> later,
                       const Inventory& next);

// Sets the flag of each id that the world gives out, and adds flags as needed.
void mark_ids(const Inventory& inventory, std::vector<bool>& flags);

}  // namespace townsfolk::world
