#include "server/world/change/lineage.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "server/world/rules/world.h"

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

// The roles of which an entry was added, deleted or given another count.
std::set<std::string> roles_that_differ(std::span<const EntryIdentity> old,
                                        std::span<const EntryIdentity> now,
                                        const EntryMatch& match) {
  std::set<std::string> roles;
  for (std::size_t entry = 0; entry < old.size(); ++entry) {
    const std::optional<std::uint32_t> same = match.new_of[entry];
    if (!same || now[*same].count != old[entry].count) roles.insert(old[entry].role);
  }
  for (std::size_t entry = 0; entry < now.size(); ++entry) {
    if (!match.old_of[entry]) roles.insert(now[entry].role);
  }
  return roles;
}

// If a role's entries are again as in an earlier world, the change is an undo. Such an entry must
// not take the NPCs of a running entry that is only similar. So it gets an empty range at its
// earlier first id, and is matched by that id from then on.
void mark_undone_entries(std::vector<EntryIdentity>& entries, const Inventories& worlds) {
  const std::vector<EntryIdentity>& running = worlds.front()->entries;
  const EntryMatch unedited = match_entries(running, entries, Edits::kRefused);
  std::set<NpcId> first_ids;
  for (std::size_t entry = 0; entry < running.size(); ++entry) {
    const std::vector<IdRange>& ids = running[entry].ids;
    if (unedited.new_of[entry] && !ids.empty()) first_ids.insert(ids.front().first);
  }
  for (const auto& world : std::span(worlds).subspan(1)) {
    const EntryMatch match = match_entries(world->entries, entries, Edits::kRefused);
    const std::set<std::string> differing = roles_that_differ(world->entries, entries, match);
    for (std::size_t entry = 0; entry < entries.size(); ++entry) {
      if (unedited.old_of[entry] || differing.contains(entries[entry].role)) continue;
      const std::vector<IdRange>& ids = world->entries[match.old_of[entry].value()].ids;
      if (ids.empty() || !first_ids.insert(ids.front().first).second) continue;
      entries[entry].ids = {{ids.front().first, 0}};
    }
  }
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
  mark_undone_entries(entries, worlds);
  Inheritance inheritance;
  Lineage& lineage = inheritance.lineage;
  lineage.homes.assign(worlds.front()->homes.size(), kNoPlace);
  // The ids of the worlds that are newer than the current one in the loop.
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
      if (ids.count > 0) lineage.groups.push_back({labels[entry], ids.first, ids.count});
    }
  }
  std::ranges::sort(lineage.groups, {}, &Lineage::Ids::first);
  return inheritance;
}

}  // namespace townsfolk::world
