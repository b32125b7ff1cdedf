#include "server/nav/route/router.h"

#include "server/nav/route/cost_search.h"
#include "server/nav/route/hierarchy.h"
#include "server/nav/route/hub_labels.h"
#include "server/nav/route/near_search.h"
#include "server/nav/route/tables.h"

namespace townsfolk::nav {
namespace {

constexpr int kNearViewsMax = 200;
constexpr int kShorteningViewsMax = 100;
constexpr float kWorthwhileLength = 0.99F;
// The portal graph's error is up to about a portal's width. So a route is trusted if it is much
// longer than that, or hardly longer than the straight line.
constexpr float kTrustedLengthInPortals = 2;
constexpr float kTrustedDetour = 1.04F;
constexpr std::size_t kDoubtfulCrossingsMax = 10;
// With costs, a route is trusted if it costs hardly more than a straight line on the cheapest
// ground, or if it is this many times as long as the nodes are apart.
constexpr float kTrustedCost = 1.02F;
constexpr float kTrustedLengthInSpacings = 2.5F;
constexpr float kUsualCostRatio = 2;
// The search's points make its paths cost a little more than they do when they are taut.
constexpr float kSlackOfCostSearch = 1.02F;
constexpr std::uint32_t kCostSearchWorkMax = 1000;

}  // namespace

void measure(Route& route) {
  route.length_m = route.cost = 0;
  for (std::size_t at = 1; at < route.corners.size(); ++at) {
    const Corner& end = route.corners[at];
    const float leg_m = distance_between(route.corners[at - 1].point.position, end.point.position);
    route.length_m += leg_m;
    route.cost += leg_m * end.ground_cost;
  }
}

struct Router::Scratch::Parts {
  Hierarchy::Scratch hierarchy_search;
  HubLabels::Scratch hubs;
  NearSearch near;
  std::vector<std::uint32_t> path;
  Corridor corridor;
  CostSearch cost_search;
  CostedCorridor costed;
  Route rival;
};

struct Router::Parts {
  Parts(const Mesh& level, std::span<const Destination> destinations, std::size_t table_bytes_max)
      : mesh(level), graph(level) {
    const Contracted contracted = contract(graph);
    // The graph is denser with costs, and too slow to search. Labels answer for all destinations.
    if (level.has_costs()) hubs = HubLabels(graph, contracted.order, table_bytes_max);
    if (!hubs.empty()) return;
    hierarchy.emplace(graph, contracted);
    tables.emplace(graph, destinations, table_bytes_max);
  }

  bool walk_straight(const GroundPoint& from, const GroundPoint& to, Route& route) const {
    if (from.polygon != to.polygon) {
      const Trace walk = mesh.trace(from, xz(to.position));
      route.work += walk.polygons_crossed;
      if (!mesh.arrives(walk, to)) return false;
    }
    route.found = true;
    route.corners = {{from}, {to}};
    route.length_m = distance_between(from.position, to.position);
    return true;
  }

  bool follow_table(const GroundPoint& from, const GroundPoint& to, Scratch::Parts& scratch,
                    Route& route) const {
    if (!tables->approach(from, to, scratch.path, route.work)) return false;
    scratch.corridor.restart(from.polygon);
    graph.follow(scratch.path, to.polygon, scratch.corridor);
    return scratch.near.extend(mesh, xz(graph.position(scratch.path.back())), to, kUnreached,
                               kNearViewsMax, scratch.corridor, route.work);
  }

  bool search_hierarchy(const GroundPoint& from, const GroundPoint& to, Scratch::Parts& scratch,
                        Route& route) const {
    if (!hierarchy->search(from, to, scratch.hierarchy_search, scratch.path, route.work))
      return false;
    scratch.corridor.restart(from.polygon);
    graph.follow(scratch.path, to.polygon, scratch.corridor);
    return true;
  }

  void shorten_if_doubtful(const GroundPoint& from, const GroundPoint& to, Scratch::Parts& scratch,
                           Route& route) const {
    Corridor& corridor = scratch.corridor;
    if (route.length_m < kTrustedDetour * distance_between(from.position, to.position)) return;
    if (corridor.size() > kDoubtfulCrossingsMax &&
        route.length_m > kTrustedLengthInPortals * corridor.widest_portal_m(mesh)) {
      return;
    }
    corridor.restart(from.polygon);
    if (!scratch.near.extend(mesh, xz(from.position), to, route.length_m * kWorthwhileLength,
                             kShorteningViewsMax, corridor, route.work)) {
      return;
    }
    scratch.rival.work = route.work;
    corridor.string_pull(mesh, from, to, scratch.rival);
    route.work = scratch.rival.work;
    if (scratch.rival.length_m < route.length_m) route = scratch.rival;
  }

  void find_shortest(const GroundPoint& from, const GroundPoint& to, Scratch::Parts& scratch,
                     Route& route) const {
    if (!walk_straight(from, to, route) &&
        (follow_table(from, to, scratch, route) || search_hierarchy(from, to, scratch, route))) {
      scratch.corridor.string_pull(mesh, from, to, route);
      shorten_if_doubtful(from, to, scratch, route);
    }
    route.cost = route.length_m * mesh.least_cost();
  }

  // Takes the line through the costed corridor, unless the route so far is cheaper.
  static void take_if_cheaper(const GroundPoint& from, const GroundPoint& to,
                              Scratch::Parts& scratch, Route& route) {
    scratch.rival.work = route.work;
    scratch.costed.string_pull(from, to, scratch.rival);
    route.work = scratch.rival.work;
    if (!route.found || scratch.rival.cost < route.cost) std::swap(route, scratch.rival);
  }

  // Takes the straight line if it meets no ground that costs more than its two ends do.
  void walk_straight_at_one_cost(const GroundPoint& from, const GroundPoint& to,
                                 Route& route) const {
    const float ground_cost = mesh.cost(from.polygon);
    if (ground_cost != mesh.cost(to.polygon)) return;
    if (from.polygon != to.polygon) {
      const Trace walk = mesh.trace_cost(from, xz(to.position), ground_cost).walk;
      route.work += walk.polygons_crossed;
      if (!mesh.arrives(walk, to)) return;
    }
    route.found = true;
    route.corners = {{from}, {to, false, ground_cost}};
    measure(route);
  }

  void cheapen_by_graph(const GroundPoint& from, const GroundPoint& to, Scratch::Parts& scratch,
                        Route& route) const {
    if (hierarchy
            ? tables->lead(from, to, scratch.path, route.work) ||
                  hierarchy->search(from, to, scratch.hierarchy_search, scratch.path, route.work)
            : hubs.look_up(from, to, scratch.hubs, scratch.path, route.work)) {
      graph.follow(scratch.path, from, to, scratch.costed);
      take_if_cheaper(from, to, scratch, route);
    }
  }

  // Returns false if the search ran out of work.
  bool cheapen_by_search(const GroundPoint& from, const GroundPoint& to, Scratch::Parts& scratch,
                         Route& route) const {
    const std::uint32_t work_max = route.work + kCostSearchWorkMax;
    if (!scratch.cost_search.run(mesh, from, to, route.cost * kSlackOfCostSearch, work_max,
                                 scratch.costed, route.work)) {
      return route.work <= work_max;
    }
    take_if_cheaper(from, to, scratch, route);
    return true;
  }

  void find_cheapest(const GroundPoint& from, const GroundPoint& to, Scratch::Parts& scratch,
                     Route& route) const {
    const float straight_m = distance_between(from.position, to.position);
    const float trusted_cost = kTrustedCost * mesh.least_cost() * straight_m;
    walk_straight_at_one_cost(from, to, route);
    if (route.found && route.cost <= trusted_cost) return;
    const float spacing_m = std::max(graph.spacing_m(from.polygon), graph.spacing_m(to.polygon));
    // The graph's error grows with the cost of the ground at the ends.
    const float ratio =
        std::max(mesh.cost(from.polygon), mesh.cost(to.polygon)) / mesh.least_cost();
    const float trusted_m =
        kTrustedLengthInSpacings * spacing_m * std::max(ratio / kUsualCostRatio, 1.0F);
    const bool is_short = straight_m <= trusted_m;
    const bool was_searched = is_short && route.found;
    if (was_searched && cheapen_by_search(from, to, scratch, route)) return;
    cheapen_by_graph(from, to, scratch, route);
    if (is_short && !was_searched && route.cost > trusted_cost)
      cheapen_by_search(from, to, scratch, route);
  }

  const Mesh& mesh;
  PortalGraph graph;
  HubLabels hubs;
  // A router with no hub labels has these two.
  std::optional<Hierarchy> hierarchy;
  std::optional<Tables> tables;
};

Router::Scratch::Scratch() : parts_(std::make_unique<Parts>()) {}
Router::Scratch::Scratch(Scratch&&) noexcept = default;
Router::Scratch& Router::Scratch::operator=(Scratch&&) noexcept = default;
Router::Scratch::~Scratch() = default;

Router::Router(const Mesh& mesh, std::span<const Destination> destinations,
               std::size_t table_bytes_max)
    : parts_(std::make_unique<Parts>(mesh, destinations, table_bytes_max)) {}
Router::Router(Router&&) noexcept = default;
Router& Router::operator=(Router&&) noexcept = default;
Router::~Router() = default;

void Router::find(const GroundPoint& from, const GroundPoint& to, Scratch& scratch,
                  Route& route) const {
  route.found = false;
  route.corners.clear();
  route.length_m = route.cost = 0;
  route.work = 1;
  const Mesh& level = parts_->mesh;
  if (from.polygon >= level.polygon_count() || to.polygon >= level.polygon_count()) return;
  if (level.component(from.polygon) != level.component(to.polygon) && level.links().empty()) return;
  if (level.has_costs()) {
    parts_->find_cheapest(from, to, *scratch.parts_, route);
  } else {
    parts_->find_shortest(from, to, *scratch.parts_, route);
  }
}

Route Router::find(const GroundPoint& from, const GroundPoint& to) const {
  thread_local Scratch scratch;
  Route route;
  find(from, to, scratch, route);
  return route;
}

const Mesh& Router::mesh() const { return parts_->mesh; }
const PortalGraph& Router::graph() const { return parts_->graph; }

std::size_t Router::table_count() const { return parts_->tables ? parts_->tables->count() : 0; }

std::size_t Router::memory_bytes() const {
  return parts_->graph.memory_bytes() +
         (parts_->hierarchy ? parts_->hierarchy->memory_bytes() + parts_->tables->memory_bytes()
                            : parts_->hubs.memory_bytes());
}

}  // namespace townsfolk::nav
