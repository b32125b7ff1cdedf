#include <algorithm>
#include <deque>

#include "server/world/file/loading.h"
#include "server/world/sources.h"

namespace townsfolk::world {
namespace {

// Deals out the places of one name or tag in turn, so that each gets a mix of roles.
class HomeDealer {
 public:
  HomeDealer(const World& world, DestinationId homes)
      : world_(world), all_(world.destinations[homes].places) {
    Random random(world.seed, 0, purpose("homes"));
    for (std::size_t i = all_.size(); i > 1; --i) std::swap(all_[i - 1], all_[random.below(i)]);
    with_room_.assign(all_.begin(), all_.end());
  }

  PlaceId deal(const std::vector<std::uint32_t>& residents) {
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

// After a reload, an NPC keeps its home if a place of that name is still one of its group's.
void keep_homes(World& world, const Lineage& previous, std::vector<std::uint32_t>& residents) {
  std::map<std::string_view, PlaceId> by_name;
  for (PlaceId place = 0; place < world.places.size(); ++place) {
    by_name.emplace(world.places[place].name, place);
  }
  for (const NpcId npc : world.living_npcs()) {
    if (npc >= previous.homes.size() || previous.homes[npc] == kNoPlace) continue;
    const auto found = by_name.find(previous.place_names[previous.homes[npc]]);
    if (found == by_name.end()) continue;
    const PlaceKind& kind = world.kind_of(found->second);
    if (residents[found->second] < kind.capacity &&
        std::ranges::count(kind.destinations, world.group_of(npc).home.value_or(kHome)) > 0) {
      world.homes[npc] = found->second;
      ++residents[found->second];
    }
  }
}

}  // namespace

void assign_homes(Loading& loading) {
  World& world = loading.world;
  std::vector<std::uint32_t> residents(world.places.size());
  const Lineage& previous = loading.sources.lineage;
  if (!previous.homes.empty()) keep_homes(world, previous, residents);
  std::map<DestinationId, HomeDealer> dealers;
  for (const Group& group : world.groups) {
    if (!group.home) continue;
    HomeDealer& dealer = dealers.try_emplace(*group.home, world, *group.home).first->second;
    for (NpcId npc = group.first; npc < group.first + group.count; ++npc) {
      if (world.homes[npc] != kNoPlace) continue;
      world.homes[npc] = dealer.deal(residents);
      ++residents[world.homes[npc]];
    }
    if (dealer.overflowed()) {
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
