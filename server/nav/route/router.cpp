#include "server/nav/route/router.h"

#include "server/nav/route/hierarchy.h"
#include "server/nav/route/near_search.h"
#include "server/nav/route/tables.h"

namespace townsfolk::nav {
namespace {

constexpr int kNearViewsMax = 200;
constexpr int kShorteningViewsMax = 100;
constexpr float kWorthwhileLength = 0.99F;
// The gate graph's error is up to about a portal's width. So a route is trusted if it is much
// longer than that, or hardly longer than the straight line.
constexpr float kTrustedLengthInPortals = 2;
constexpr float kTrustedDetour = 1.04F;
constexpr std::size_t kDoubtfulCrossingsMax = 10;

}  // namespace

struct Router::Scratch::Parts {
  Hierarchy::Scratch hierarchy_search;
  NearSearch near;
  std::vector<std::uint32_t> path;
  Corridor corridor;
  Route rival;
};

struct Router::Parts {
  Parts(const Mesh& level, std::span<const Destination> destinations, std::size_t table_bytes_max)
      : mesh(level), gates(level), hierarchy(gates), tables(gates, destinations, table_bytes_max) {}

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
    if (!tables.approach(from, to, scratch.path, route.work)) return false;
    scratch.corridor.restart(from.polygon);
    gates.follow(scratch.path, to.polygon, scratch.corridor);
    return scratch.near.extend(mesh, xz(gates.position(scratch.path.back())), to, kUnreached,
                               kNearViewsMax, scratch.corridor, route.work);
  }

  bool search_hierarchy(const GroundPoint& from, const GroundPoint& to, Scratch::Parts& scratch,
                        Route& route) const {
    if (!hierarchy.search(from, to, scratch.hierarchy_search, scratch.path, route.work))
      return false;
    scratch.corridor.restart(from.polygon);
    gates.follow(scratch.path, to.polygon, scratch.corridor);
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

  const Mesh& mesh;
  Gates gates;
  Hierarchy hierarchy;
  Tables tables;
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
  route.length_m = 0;
  route.work = 1;
  const Mesh& level = parts_->mesh;
  if (from.polygon >= level.polygon_count() || to.polygon >= level.polygon_count()) return;
  if (level.component(from.polygon) != level.component(to.polygon) && level.links().empty()) return;
  if (parts_->walk_straight(from, to, route)) return;

  Scratch::Parts& memory = *scratch.parts_;
  if (parts_->follow_table(from, to, memory, route) ||
      parts_->search_hierarchy(from, to, memory, route)) {
    memory.corridor.string_pull(level, from, to, route);
    parts_->shorten_if_doubtful(from, to, memory, route);
  }
}

Route Router::find(const GroundPoint& from, const GroundPoint& to) const {
  thread_local Scratch scratch;
  Route route;
  find(from, to, scratch, route);
  return route;
}

const Mesh& Router::mesh() const { return parts_->mesh; }
const Gates& Router::gates() const { return parts_->gates; }

std::size_t Router::table_count() const { return parts_->tables.count(); }

std::size_t Router::memory_bytes() const {
  return parts_->gates.memory_bytes() + parts_->hierarchy.memory_bytes() +
         parts_->tables.memory_bytes();
}

}  // namespace townsfolk::nav
