#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "cognition/behaviour/definition.h"
#include "server/world/rules/entry_identity.h"

// What a change of world drops, and what a later change brings back.
namespace townsfolk::world {

struct World;

enum class MindLevel : std::uint8_t { kNone, kMind, kMindWithMemory };

// Gives a number that is equal for the types of attribute whose values carry over. Saves hold it.
std::uint32_t type_class_of(behaviour::Type type);

// Gives the name under which a town value stands among the attributes of an Inventory.
inline std::string name_of_town_value(const std::string& name) { return "town." + name; }

// The NPCs, attributes and species that a world can hold. It is small enough to keep for each
// earlier world of a town.
struct Inventory {
  std::vector<EntryIdentity> entries;
  std::vector<MindLevel> minds;  // One for each entry.
  std::vector<std::string> place_names;
  std::vector<proto::PlaceId> homes;  // Indexed by NPC id.
  std::uint32_t spawn_room = 0;
  // The name of each attribute, and a number that is equal for types whose values carry over.
  std::set<std::pair<std::string, std::uint32_t>> attributes;
  std::map<std::string, std::uint32_t> species_caps;
};

// A town's worlds, the newest first.
using Inventories = std::vector<std::shared_ptr<const Inventory>>;

std::shared_ptr<const Inventory> inventory_of(const World& world);

// What to restore from the town's state in an earlier world. Entry numbers are that world's.
struct Recovery {
  // The NPCs of the world file to restore.
  std::vector<proto::NpcId> npcs;
  // Spawned NPCs that were modelled on these entries are restored.
  std::set<std::uint32_t> entries;
  // The other spawned NPCs are restored too, except for the first `spawned_kept`.
  std::uint32_t spawned_kept = UINT32_MAX;
  // The NPCs of these entries get their minds back.
  std::set<std::uint32_t> minds;
  std::set<std::string> attributes;
  // Each species' creatures are restored, except for the first this many.
  std::map<std::string, std::uint32_t> species_kept;

  bool empty() const;
};

// Finds what `earlier` and `next` can hold but none of the `later` worlds could. Anything that a
// later world held has a newer state there, or was removed on purpose.
Recovery find_recovery(const Inventory& earlier,
                       std::span<const std::shared_ptr<const Inventory>> later,
                       const Inventory& next);

// Sets the flag of each id that the world gives out, and adds flags as needed.
void mark_ids(const Inventory& inventory, std::vector<bool>& flags);

}  // namespace townsfolk::world
