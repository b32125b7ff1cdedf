// Builds the router, with tables for the places and the tags that most people go to.

#include <tbb/parallel_for_each.h>

#include <algorithm>
#include <numeric>

#include "aoi/cpu_quota.h"
#include "server/nav/route/goal_set.h"
#include "server/world/file/loading.h"

namespace townsfolk::world {
namespace {

void prepare_goal_sets(World& world, const std::vector<double>& visitors) {
  std::vector<DestinationId> by_visitors(world.destinations.size());
  std::iota(by_visitors.begin(), by_visitors.end(), 0);
  std::ranges::stable_sort(by_visitors, std::greater{},
                           [&](DestinationId go) { return visitors[go]; });
  std::vector<nav::GoalSet*> with_tables;
  for (const DestinationId go : by_visitors) {
    const std::shared_ptr<nav::GoalSet> goals = goals_of(world, world.destinations[go].places);
    world.destinations[go].on_foot = goals;
    if (goals && visitors[go] > 0 &&
        (with_tables.size() + 1) * goals->table_bytes() <= nav::kRouteTableBytesMax) {
      with_tables.push_back(goals.get());
    }
  }
  aoi::run_within_cpu_quota([&] {
    tbb::parallel_for_each(with_tables, [](nav::GoalSet* goals) { goals->fill_table(); });
  });
}

}  // namespace

void prepare_routes(World& world) {
  std::vector<double> visitors(world.places.size());
  std::vector<double> destination_visitors(world.destinations.size());
  for (const Group& group : world.groups) {
    for (const Row& row : world.schedules[group.schedule].rows) {
      if (!is_own(row.go)) destination_visitors[row.go] += group.count;
      if (!is_own(row.go) || group.find_own(row.go) == nullptr) continue;
      const std::vector<PlaceId>& places = world.places_by_npc(row.go);
      for (NpcId npc = group.first; npc < group.first + group.count; ++npc) ++visitors[places[npc]];
    }
  }
  for (const Override& rule : world.overrides) {
    if (!is_own(rule.row.go)) destination_visitors[rule.row.go] += world.npc_count();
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
  prepare_goal_sets(world, destination_visitors);
}

}  // namespace townsfolk::world
