#include "server/nav/route/tables.h"

#include <tbb/parallel_for.h>

#include "aoi/cpu_quota.h"

namespace townsfolk::nav {
namespace {

// Every search looks through the destinations, so there must not be many.
constexpr std::size_t kTablesMax = 256;
// Filling a table for this many gates costs as much as the table saves for one visitor.
constexpr std::uint32_t kGatesPerVisitor = 200;
// A goal is seldom exactly where its destination was declared, even one without a radius.
constexpr float kDestinationMarginM = 1;
// A route leaves the table at this multiple of the goal's distance from the centre.
constexpr float kHandOverDistances = 2;

}  // namespace

Tables::Tables(const Gates& gates, std::span<const Destination> destinations, std::size_t bytes_max)
    : gates_(gates) {
  if (gates.count() == 0) return;
  for (const Destination& destination : destinations) {
    if (destination.expected_visitors > gates.count() / kGatesPerVisitor) {
      destinations_.push_back(destination);
    }
  }
  std::ranges::stable_sort(destinations_, std::greater{}, &Destination::expected_visitors);
  destinations_.resize(std::min({count(), kTablesMax, bytes_max / (gates.count() * sizeof(Hop))}));
  hops_.resize(count() * gates.count());
  aoi::run_within_cpu_quota([this] {
    tbb::parallel_for(std::size_t{0}, count(), [this](std::size_t table) { fill(table); });
  });
}

// Dijkstra's search, backwards from the destination.
void Tables::fill(std::size_t table) {
  Hop* hops = &hops_[table * gates_.count()];
  Frontier frontier;
  const auto reach = [&](std::uint32_t gate, float left_m, std::uint32_t next) {
    if (left_m >= hops[gate].left_m) return;
    hops[gate] = {left_m, next};
    frontier.push(left_m, gate);
  };
  const GroundPoint& centre = destinations_[table].centre;
  for (const std::uint32_t gate : gates_.of(centre.polygon)) {
    reach(gate, distance_between(gates_.position(gate), centre.position), kNoNode);
  }
  while (!frontier.empty()) {
    const float left_m = frontier.lowest_cost();
    const std::uint32_t gate = frontier.pop();
    if (left_m > hops[gate].left_m) continue;
    const auto step_back = [&](std::uint32_t other) {
      // Half the neighbours are no further from the destination, and need no distance.
      if (hops[other].left_m > left_m) reach(other, left_m + gates_.distance_m(other, gate), gate);
    };
    gates_.for_each_neighbour(gate, step_back);
    if (gates_.ends_link(gate)) step_back(gate - 1);
  }
}

std::optional<std::size_t> Tables::table_for(const GroundPoint& goal) const {
  std::optional<std::size_t> nearest;
  float nearest_m2 = kUnreached;
  for (std::size_t table = 0; table < count(); ++table) {
    const glm::vec3 gap = destinations_[table].centre.position - goal.position;
    const float gap_m2 = gap.x * gap.x + gap.y * gap.y + gap.z * gap.z;
    const float radius_m = destinations_[table].radius_m + kDestinationMarginM;
    if (gap_m2 > radius_m * radius_m || gap_m2 >= nearest_m2) continue;
    nearest = table;
    nearest_m2 = gap_m2;
  }
  return nearest;
}

Tables::Hop Tables::first_hop(const Hop* hops, const GroundPoint& from) const {
  Hop best;
  for (const std::uint32_t gate : gates_.of(from.polygon)) {
    const float left_m = distance_between(from.position, gates_.position(gate)) + hops[gate].left_m;
    if (left_m < best.left_m) best = {left_m, gate};
  }
  return best;
}

bool Tables::approach(const GroundPoint& from, const GroundPoint& to,
                      std::vector<std::uint32_t>& path, std::uint32_t& work) const {
  work += count() / 32;
  const std::optional<std::size_t> table = table_for(to);
  if (!table) return false;
  const Hop* hops = &hops_[*table * gates_.count()];
  const GroundPoint& centre = destinations_[*table].centre;
  // This is the walking distance, because a goal just behind a wall is not really near.
  const float goal_m = to.polygon == centre.polygon ? distance_between(to.position, centre.position)
                                                    : first_hop(hops, to).left_m;
  const float hand_over_m = goal_m * kHandOverDistances;
  Hop hop = first_hop(hops, from);
  if (hop.next == kNoNode || hop.left_m <= 2 * hand_over_m) return false;

  path.clear();
  for (; hop.next != kNoNode && hop.left_m > hand_over_m; hop = hops[hop.next]) {
    path.push_back(hop.next);
  }
  work += path.size() / 2;
  return !path.empty();
}

}  // namespace townsfolk::nav
