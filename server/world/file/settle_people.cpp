#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "server/world/file/loading.h"
#include "server/world/file/sources.h"
#include "server/world/rules/place_assigner.h"

namespace townsfolk::world {
namespace {

// Finds the homes that NPCs had in other worlds among the places of this one.
class HomeFinder {
 public:
  explicit HomeFinder(const World& world) : world_(world) {
    for (PlaceId place = 0; place < world.places.size(); ++place) {
      by_name_.emplace(world.places[place].name, place);
    }
  }

  // Returns the place with the name of the NPC's home in `other`, a Lineage or an Inventory.
  // Returns kNoPlace unless that place is a home of the NPC's group.
  template <typename Other>
  PlaceId find(NpcId npc, const Other& other) const {
    if (npc >= other.homes.size() || other.homes[npc] == kNoPlace) return kNoPlace;
    const auto found = by_name_.find(other.place_names[other.homes[npc]]);
    if (found == by_name_.end()) return kNoPlace;
    const PlaceSet* homes = world_.group_of(npc).find_own(kHome);
    return homes != nullptr && world_.is_among(found->second, *homes) ? found->second : kNoPlace;
  }

 private:
  const World& world_;
  std::map<std::string_view, PlaceId> by_name_;
};

// An NPC returns to an earlier home if that place was removed and is back, or if it must move
// anyway. This is recorded in the lineage, so that the world loads the same from its sources.
void return_to_earlier_homes(const World& world, const LoadOptions& options, Lineage& lineage) {
  const HomeFinder finder(world);
  std::set<std::string_view> later_places;
  for (const Place& place : options.previous->places) later_places.insert(place.name);
  std::map<PlaceId, PlaceId> names_in_lineage;
  for (const auto& earlier : options.earlier) {
    for (const NpcId npc : world.living_npcs()) {
      const PlaceId home = finder.find(npc, *earlier);
      if (home == kNoPlace || npc >= lineage.homes.size()) continue;
      const std::string& name = world.places[home].name;
      if (later_places.contains(name) && finder.find(npc, lineage) != kNoPlace) continue;
      const auto [known, is_new] = names_in_lineage.emplace(home, lineage.place_names.size());
      if (is_new) lineage.place_names.push_back(name);
      lineage.homes[npc] = known->second;
    }
    later_places.insert(earlier->place_names.begin(), earlier->place_names.end());
  }
}

// The members of a party share their home and their own places. The result may point to `npc`.
std::span<const NpcId> household_of(const World& world, const NpcId& npc) {
  const std::span<const NpcId> party = world.parties.members(world.parties.of(npc));
  return party.empty() ? std::span(&npc, 1) : party;
}

// After a reload, an NPC keeps its home if a place of that name is still one of its group's.
void keep_homes(World& world, const Lineage& previous, PlaceAssigner& assigner) {
  const HomeFinder finder(world);
  for (const NpcId npc : world.living_npcs()) {
    const std::span<const NpcId> household = household_of(world, npc);
    const PlaceId home = finder.find(npc, previous);
    if (home == kNoPlace || world.homes[npc] != kNoPlace) continue;
    if (!assigner.keep(home, household.size())) continue;
    for (const NpcId each : household) world.homes[each] = home;
  }
}

void warn_of_overflow(const Loading& loading, const Group& group, DestinationId own) {
  const World& world = loading.world;
  const PlaceSet& among = *group.find_own(own);
  const std::string name =
      quote(among.place != kNoPlace ? world.places[among.place].name
                                    : world.destinations[among.destination].name);
  loading.read.warning(
      group.written_at,
      own == kHome
          ? fmt::format("more people live at {} than fit, so some will wait outside; raise "
                        "its 'capacity' or add homes",
                        name)
          : fmt::format("more people have {} as their {} than fit, so some will wait "
                        "outside; raise its 'capacity' or add places",
                        name, quote(world.name_of_destination(own))));
}

// Gives a place to each NPC that has none yet. Those who were told which place go first, except
// that a named home is given in the order of the file.
void share_out(const Loading& loading, DestinationId own, PlaceAssigner& assigner,
               std::vector<PlaceId>& places) {
  const World& world = loading.world;
  for (const bool goes_first : {true, false}) {
    for (const Group& group : world.groups) {
      const PlaceSet* among = group.find_own(own);
      if (among == nullptr) continue;
      const bool is_told =
          own == kHome ? among->place != kNoPlace : world.places_of(*among).size() == 1;
      if (is_told != goes_first) continue;
      for (NpcId npc = group.first; npc < group.first + group.count; ++npc) {
        if (places[npc] != kNoPlace) continue;
        const std::span<const NpcId> household = household_of(world, npc);
        const PlaceId place = assigner.assign(*among, household.size());
        for (const NpcId each : household) places[each] = place;
      }
      if (assigner.has_overflowed(*among)) warn_of_overflow(loading, group, own);
    }
  }
}

}  // namespace

void find_numbered_places(Loading& loading) {
  World& world = loading.world;
  absl::flat_hash_map<std::string_view, PlaceId> by_name;
  const auto find = [&](const YamlNode& node) {
    for (PlaceId place = by_name.empty() ? 0 : world.places.size(); place < world.places.size();
         ++place) {
      by_name.emplace(world.places[place].name, place);
    }
    if (const auto found = by_name.find(node.text); found != by_name.end()) return found->second;
    loading.read.error(node.at,
                       fmt::format("there is no place {}; use a lower number, or raise the "
                                   "'count' of those places",
                                   quote(node.text)));
    return PlaceId{0};
  };
  // This also checks a default that every row of its table replaces.
  for (const YamlNode* node : loading.numbered_names) find(*node);
  if (!loading.ok()) return;
  for (Group& entry : world.people) {
    const PeopleEntry& written = loading.people[entry.entry];
    for (auto& [own, among] : entry.own) {
      if (among.place == kNoPlace) continue;
      if (own == kHome) among.place = find(*written.find("home"));
      for (const YamlNode* node : written.values_of("own")) {
        if (world.find_own(node->key) == own) among.place = find(*node);
      }
    }
  }
  for (Group& group : world.groups) group.own = world.people[group.entry].own;
}

void assign_own_places(Loading& loading) {
  World& world = loading.world;
  check_own_columns(loading);
  PlaceAssigner homes(world);
  Lineage& previous = loading.sources.lineage;
  if (loading.options.previous) return_to_earlier_homes(world, loading.options, previous);
  if (!previous.homes.empty()) keep_homes(world, previous, homes);
  share_out(loading, kHome, homes, world.homes);
  for (std::size_t index = 0; index < world.own_places.size(); ++index) {
    PlaceAssigner assigner(world);
    world.own_places[index].places.assign(world.npc_count(), kNoPlace);
    share_out(loading, own_destination(index), assigner, world.own_places[index].places);
  }
}

}  // namespace townsfolk::world
