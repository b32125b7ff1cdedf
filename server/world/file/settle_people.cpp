#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "server/world/file/loading.h"
#include "server/world/file/sources.h"

namespace townsfolk::world {
namespace {

// Assigns the places of one name or tag in rotation, so that each gets a mix of roles.
class HomeAssigner {
 public:
  HomeAssigner(const World& world, DestinationId homes)
      : world_(world), all_(world.destinations[homes].places) {
    Random random(world.seed, 0, purpose("homes"));
    for (std::size_t i = all_.size(); i > 1; --i) std::swap(all_[i - 1], all_[random.below(i)]);
    with_room_.assign(all_.begin(), all_.end());
  }

  PlaceId assign_next(const std::vector<std::uint32_t>& residents) {
    while (!with_room_.empty()) {
      const PlaceId place = with_room_.front();
      with_room_.pop_front();
      if (residents[place] >= world_.kind_of(place).capacity) continue;
      with_room_.push_back(place);
      return place;
    }
    return all_[overflow_++ % all_.size()];
  }

  bool overflowed() const { return overflow_ > 0; }

 private:
  const World& world_;
  std::vector<PlaceId> all_;
  std::deque<PlaceId> with_room_;
  std::size_t overflow_ = 0;
};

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
    const DestinationId homes = world_.group_of(npc).home.value_or(kHome);
    const bool fits = std::ranges::count(world_.kind_of(found->second).destinations, homes) > 0;
    return fits ? found->second : kNoPlace;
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

// After a reload, an NPC keeps its home if a place of that name is still one of its group's.
void keep_homes(World& world, const Lineage& previous, std::vector<std::uint32_t>& residents) {
  const HomeFinder finder(world);
  for (const NpcId npc : world.living_npcs()) {
    const PlaceId home = finder.find(npc, previous);
    if (home == kNoPlace || residents[home] >= world.kind_of(home).capacity) continue;
    world.homes[npc] = home;
    ++residents[home];
  }
}

}  // namespace

void assign_homes(Loading& loading) {
  World& world = loading.world;
  std::vector<std::uint32_t> residents(world.places.size());
  Lineage& previous = loading.sources.lineage;
  if (loading.options.previous) return_to_earlier_homes(world, loading.options, previous);
  if (!previous.homes.empty()) keep_homes(world, previous, residents);
  std::map<DestinationId, HomeAssigner> assigners;
  for (const Group& group : world.groups) {
    if (!group.home) continue;
    HomeAssigner& assigner = assigners.try_emplace(*group.home, world, *group.home).first->second;
    for (NpcId npc = group.first; npc < group.first + group.count; ++npc) {
      if (world.homes[npc] != kNoPlace) continue;
      world.homes[npc] = assigner.assign_next(residents);
      ++residents[world.homes[npc]];
    }
    if (assigner.overflowed()) {
      loading.read.warning(group.written_at,
                           "more people live at " + quote(world.destinations[*group.home].name) +
                               " than fit, so some will wait outside; raise its 'capacity' or add "
                               "homes");
    }
  }
}

void prepare_routes(World& world) {
  std::vector<double> visitors(world.places.size());
  std::vector<double> destination_visitors(world.destinations.size());
  for (const Group& group : world.groups) {
    double homeward_rows = 0;
    for (const Row& row : world.schedules[group.schedule].rows) {
      if (row.go == kHome) ++homeward_rows;
      if (row.go != kHome) destination_visitors[row.go] += group.count;
    }
    for (NpcId npc = group.first; group.home && npc < group.first + group.count; ++npc) {
      visitors[world.homes[npc]] += homeward_rows;
    }
  }
  for (DestinationId destination = 0; destination < world.destinations.size(); ++destination) {
    const std::vector<PlaceId>& places = world.destinations[destination].places;
    for (const PlaceId place : places) {
      visitors[place] += destination_visitors[destination] / static_cast<double>(places.size());
    }
  }
  // With fewer visits a day than this, a table costs more to build than it saves.
  constexpr double kPopularVisitors = 32;
  std::vector<nav::Destination> popular;
  for (PlaceId place = 0; place < world.places.size(); ++place) {
    if (visitors[place] < kPopularVisitors) continue;
    popular.push_back({world.places[place].ground, world.kind_of(place).radius_m,
                       static_cast<std::uint32_t>(std::min<double>(visitors[place], kNpcsMax))});
  }
  world.router.emplace(*world.mesh, popular);
}

}  // namespace townsfolk::world
