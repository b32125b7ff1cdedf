#include "server/nav/route/tables.h"

#include <absl/container/inlined_vector.h>
#include <tbb/parallel_for.h>

#include <utility>

#include "aoi/cpu_quota.h"

namespace townsfolk::nav {
namespace {

// Every search looks through the destinations, so there must not be many.
constexpr std::size_t kTablesMax = 256;
// Filling a table for this many nodes costs as much as the table saves for one visitor.
constexpr std::uint32_t kNodesPerVisitor = 200;
// A goal is seldom exactly where its destination was declared, even one without a radius.
constexpr float kDestinationMarginM = 1;
// A route leaves the table at this multiple of the goal's distance from the centre.
constexpr float kHandOverDistances = 2;

bool reaches_into(const Mesh& mesh, std::uint32_t polygon, glm::vec2 centre, float radius_m) {
  glm::vec2 start = mesh.edges(polygon).back().start;
  for (const Edge& next : mesh.edges(polygon)) {
    if (xz_length(nearest_on_segment(start, next.start, centre) - centre) <= radius_m) return true;
    start = next.start;
  }
  return mesh.contains(polygon, centre);
}

}  // namespace

Tables::Tables(const PortalGraph& graph, std::span<const Destination> destinations,
               std::size_t bytes_max)
    : graph_(graph) {
  if (graph.count() == 0) return;
  for (const Destination& destination : destinations) {
    if (destination.expected_visitors > graph.count() / kNodesPerVisitor) {
      destinations_.push_back(destination);
    }
  }
  std::ranges::stable_sort(destinations_, std::greater{}, &Destination::expected_visitors);
  const std::size_t tables_max = bytes_max / (graph.count() * sizeof(Hop));
  if (graph.mesh().has_costs()) {
    choose_nodes(tables_max);
  } else {
    destinations_.resize(std::min({count(), kTablesMax, tables_max}));
  }
  if (count() == 0) return;
  hops_.resize(count() * graph.count());
  const Steps steps(graph);
  aoi::run_within_cpu_quota([&] {
    tbb::parallel_for(std::size_t{0}, count(), [&](std::size_t table) { fill(table, steps); });
  });
}

void Tables::choose_nodes(std::size_t tables_max) {
  table_of_.assign(graph_.count(), kNoNode);
  for (const Destination& destination : std::exchange(destinations_, {})) {
    const glm::vec2 centre = xz(destination.centre.position);
    const float radius_m = destination.radius_m + kDestinationMarginM;
    for (const auto polygon : graph_.mesh().polygons_near(centre - radius_m, centre + radius_m)) {
      if (!reaches_into(graph_.mesh(), polygon, centre, radius_m)) continue;
      if (table_nodes_.size() + graph_.of(polygon).size() > tables_max) return;
      for (const std::uint32_t node : graph_.of(polygon)) {
        if (table_of_[node] != kNoNode) continue;
        table_of_[node] = table_nodes_.size();
        table_nodes_.push_back(node);
      }
    }
  }
}

// Dijkstra's search, backwards from the destination.
void Tables::fill(std::size_t table, const Steps& steps) {
  Hop* hops = &hops_[table * graph_.count()];
  Frontier frontier;
  const auto reach = [&](std::uint32_t node, float left_m, std::uint32_t next) {
    if (left_m >= hops[node].left_m) return;
    hops[node] = {left_m, next};
    frontier.push(left_m, node);
  };
  if (table_nodes_.empty()) {
    const GroundPoint& centre = destinations_[table].centre;
    for (const std::uint32_t node : graph_.of(centre.polygon)) {
      reach(node, graph_.distance_m(centre, node), kNoNode);
    }
  } else {
    reach(table_nodes_[table], 0, kNoNode);
  }
  while (!frontier.empty()) {
    const float left_m = frontier.lowest_cost();
    const std::uint32_t node = frontier.pop();
    if (left_m > hops[node].left_m) continue;
    for (const Steps::Step& step : steps.to(node)) reach(step.from, left_m + step.length_m, node);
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
  for (const std::uint32_t node : graph_.of(from.polygon)) {
    const float left_m = distance_between(from.position, graph_.position(node)) + hops[node].left_m;
    if (left_m < best.left_m) best = {left_m, node};
  }
  return best;
}

bool Tables::approach(const GroundPoint& from, const GroundPoint& to,
                      std::vector<std::uint32_t>& path, std::uint32_t& work) const {
  work += count() / 32;
  const std::optional<std::size_t> table = table_for(to);
  if (!table) return false;
  const Hop* hops = &hops_[*table * graph_.count()];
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

bool Tables::lead(const GroundPoint& from, const GroundPoint& to, std::vector<std::uint32_t>& path,
                  std::uint32_t& work) const {
  const std::span<const std::uint32_t> firsts = graph_.of(from.polygon);
  const std::span<const std::uint32_t> lasts = graph_.of(to.polygon);
  const auto lacks_table = [&](std::uint32_t node) { return table_of_[node] == kNoNode; };
  if (table_nodes_.empty() || std::ranges::any_of(lasts, lacks_table)) return false;
  absl::InlinedVector<float, 64> to_first_m;
  for (const std::uint32_t first : firsts) to_first_m.push_back(graph_.distance_m(from, first));
  Hop best;
  const Hop* best_hops = nullptr;
  for (const std::uint32_t last : lasts) {
    const Hop* hops = &hops_[std::size_t{table_of_[last]} * graph_.count()];
    const float from_last_m = graph_.distance_m(to, last);
    for (std::size_t at = 0; at < firsts.size(); ++at) {
      const float whole_m = to_first_m[at] + hops[firsts[at]].left_m + from_last_m;
      if (whole_m >= best.left_m) continue;
      best = {whole_m, firsts[at]};
      best_hops = hops;
    }
  }
  if (best_hops == nullptr) return false;
  path.clear();
  for (std::uint32_t node = best.next; node != kNoNode; node = best_hops[node].next) {
    path.push_back(node);
  }
  work += firsts.size() * lasts.size() / 32 + path.size() / 2;
  return true;
}

}  // namespace townsfolk::nav
