#include "server/world/change/inventory.h"

#include <algorithm>

#include "cognition/behaviour/code.h"
#include "server/world/rules/life_rules.h"
#include "server/world/rules/mind_rules.h"
#include "server/world/rules/world.h"

namespace townsfolk::world {
namespace {

using LaterWorlds = std::span<const std::shared_ptr<const Inventory>>;

MindLevel mind_level_of(const World& world, const Group& entry) {
  if (!world.minds || !world.minds->characters[entry.role]) return MindLevel::kNone;
  return world.minds->characters[entry.role]->has(kMemory) ? MindLevel::kMindWithMemory
                                                           : MindLevel::kMind;
}

// One kind of number carries over to any other when a snapshot is read.
std::uint32_t cap_of(const Inventory& inventory, const std::string& species) {
  const auto found = inventory.species_caps.find(species);
  return found == inventory.species_caps.end() ? 0 : found->second;
}

void find_npcs(const Inventory& earlier, LaterWorlds later, const Inventory& next,
               Recovery& recovery) {
  std::vector<bool> in_later(earlier.homes.size());
  for (const auto& world : later) mark_ids(*world, in_later);
  std::vector<bool> in_next(earlier.homes.size());
  mark_ids(next, in_next);
  for (const EntryIdentity& entry : earlier.entries) {
    for (const IdRange ids : entry.ids) {
      for (NpcId id = ids.first; id < ids.end(); ++id) {
        if (in_next[id] && !in_later[id]) recovery.npcs.push_back(id);
      }
    }
  }
}

void find_entries_and_minds(const Inventory& earlier, LaterWorlds later, const Inventory& next,
                            Recovery& recovery) {
  // Empty for an entry that none of the later worlds has.
  std::vector<std::optional<MindLevel>> later_minds(earlier.entries.size());
  for (const auto& world : later) {
    const EntryMatch match = match_entries(earlier.entries, world->entries);
    for (std::size_t entry = 0; entry < later_minds.size(); ++entry) {
      if (!match.new_of[entry]) continue;
      later_minds[entry] = std::max(later_minds[entry].value_or(MindLevel::kNone),
                                    world->minds[*match.new_of[entry]]);
    }
  }
  const EntryMatch match = match_entries(earlier.entries, next.entries);
  for (std::uint32_t entry = 0; entry < later_minds.size(); ++entry) {
    if (!match.new_of[entry]) continue;
    if (!later_minds[entry]) {
      recovery.entries.insert(entry);
    } else if (std::min(earlier.minds[entry], next.minds[*match.new_of[entry]]) >
               *later_minds[entry]) {
      recovery.minds.insert(entry);
    }
  }
}

std::shared_ptr<const Inventory> build_inventory(const World& world) {
  auto inventory = std::make_shared<Inventory>(
      Inventory{.entries = world.identities, .homes = world.homes, .spawn_room = world.spawn_room});
  for (const Group& entry : world.people) inventory->minds.push_back(mind_level_of(world, entry));
  for (const Place& place : world.places) inventory->place_names.push_back(place.name);
  for (const auto& [name, slot] : world.program.code().attributes) {
    inventory->attributes.emplace(name, type_class_of(slot.type));
  }
  for (const auto& [name, slot] : world.program.code().town_values) {
    if (!world.program.code().is_declared_town_value(slot)) continue;
    inventory->attributes.emplace(name_of_town_value(name), type_class_of(slot.type));
  }
  if (world.life) {
    for (const Species& kind : world.life->species) inventory->species_caps[kind.name] = kind.cap;
  }
  return inventory;
}

}  // namespace

std::uint32_t type_class_of(behaviour::Type type) {
  return type.is_number() ? 0 : 1 + 2 * static_cast<std::uint32_t>(type.base) + (type.list ? 1 : 0);
}

std::shared_ptr<const Inventory> inventory_of(const World& world) {
  auto& cache = world.inventory_cache;
  std::call_once(cache.built, [&] { cache.value = build_inventory(world); });
  return cache.value;
}

bool Recovery::empty() const {
  return npcs.empty() && entries.empty() && spawned_kept == UINT32_MAX && minds.empty() &&
         attributes.empty() && species_kept.empty();
}

Recovery find_recovery(const Inventory& earlier, LaterWorlds later, const Inventory& next) {
  const auto most_in_later = [&](const auto& amount_in) {
    std::uint32_t most = 0;
    for (const auto& world : later) most = std::max<std::uint32_t>(most, amount_in(*world));
    return most;
  };
  Recovery recovery;
  find_npcs(earlier, later, next, recovery);
  find_entries_and_minds(earlier, later, next, recovery);
  const std::uint32_t room = most_in_later([](const Inventory& one) { return one.spawn_room; });
  if (std::min(earlier.spawn_room, next.spawn_room) > room) recovery.spawned_kept = room;
  for (const auto& attribute : earlier.attributes) {
    const auto has_it = [&](const Inventory& one) { return one.attributes.count(attribute); };
    if (has_it(next) > most_in_later(has_it)) recovery.attributes.insert(attribute.first);
  }
  for (const auto& species : earlier.species_caps) {
    const auto cap_in = [&](const Inventory& one) { return cap_of(one, species.first); };
    const std::uint32_t cap = most_in_later(cap_in);
    if (std::min(species.second, cap_in(next)) > cap) recovery.species_kept[species.first] = cap;
  }
  return recovery;
}

void mark_ids(const Inventory& inventory, std::vector<bool>& flags) {
  flags.resize(std::max(flags.size(), inventory.homes.size()));
  for (const EntryIdentity& entry : inventory.entries) {
    for (const IdRange ids : entry.ids) std::fill_n(flags.begin() + ids.first, ids.count, true);
  }
}

}  // namespace townsfolk::world
