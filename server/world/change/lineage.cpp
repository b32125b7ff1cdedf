#include "server/world/change/lineage.h"

#include <algorithm>
#include <map>
#include <utility>

#include "server/world/world.h"

namespace townsfolk::world {
namespace {

// Gives the entry ids that it had in an earlier world, up to its count. Its ids stay in rising
// order, so that names such as Guard-2 stay with the same NPCs.
std::vector<NpcId> take_ids(const EntryIdentity& earlier, const std::vector<bool>& taken,
                            std::size_t id_count, EntryIdentity& entry) {
  std::uint32_t lacking = entry.count;
  for (const IdRange ids : entry.ids) lacking -= ids.count;
  std::vector<NpcId> given;
  for (const IdRange ids : earlier.ids) {
    for (NpcId id = ids.first; id < ids.end() && id < id_count && given.size() < lacking; ++id) {
      if (taken[id] || (!entry.ids.empty() && id < entry.ids.back().end())) continue;
      if (entry.ids.empty() || entry.ids.back().end() != id) entry.ids.push_back({id, 0});
      ++entry.ids.back().count;
      given.push_back(id);
    }
  }
  return given;
}

}  // namespace

std::vector<std::string> label_entries(std::span<const EntryIdentity> entries) {
  std::map<std::string, int> alike;
  std::vector<std::string> labels;
  for (const EntryIdentity& entry : entries) {
    const std::string role_and_name = entry.role + '\n' + entry.name;
    labels.push_back(role_and_name + std::to_string(alike[role_and_name]++));
  }
  return labels;
}

Inheritance inherit_ids(std::vector<EntryIdentity> entries, const Inventories& worlds) {
  Inheritance inheritance;
  Lineage& lineage = inheritance.lineage;
  lineage.homes.assign(worlds.front()->homes.size(), kNoPlace);
  // The ids of the worlds that are newer than the one at hand.
  std::vector<bool> taken(lineage.homes.size());
  for (const auto& world : worlds) {
    const bool is_running = world == worlds.front();
    EntryMatch match =
        match_entries(world->entries, entries, is_running ? Edits::kAllowed : Edits::kRefused);
    if (is_running) inheritance.ambiguous_entries = std::move(match.ambiguous);
    bool gave_homes = false;
    for (std::size_t entry = 0; entry < entries.size(); ++entry) {
      if (!match.old_of[entry]) continue;
      const EntryIdentity& earlier = world->entries[*match.old_of[entry]];
      for (const NpcId id : take_ids(earlier, taken, lineage.homes.size(), entries[entry])) {
        if (world->homes[id] == kNoPlace) continue;
        lineage.homes[id] = lineage.place_names.size() + world->homes[id];
        gave_homes = true;
      }
    }
    if (gave_homes) std::ranges::copy(world->place_names, std::back_inserter(lineage.place_names));
    mark_ids(*world, taken);
  }
  const std::vector<std::string> labels = label_entries(entries);
  for (std::size_t entry = 0; entry < entries.size(); ++entry) {
    for (const IdRange ids : entries[entry].ids) {
      lineage.groups.push_back({labels[entry], ids.first, ids.count});
    }
  }
  std::ranges::sort(lineage.groups, {}, &Lineage::Ids::first);
  return inheritance;
}

}  // namespace townsfolk::world
