// Routes against Detour's search on the same polygons, and the cost of a large town.
#include <DetourNavMeshQuery.h>

#include <fstream>
#include <limits>

#include "server/nav/level/detour_export.h"
#include "server/nav/level/formats/formats.h"
#include "server/nav/level/grid.h"
#include "server/nav/route/router.h"
#include "tools/bench/harness/harness.h"

namespace townsfolk::bench {
namespace {

using Journey = std::pair<nav::GroundPoint, nav::GroundPoint>;

struct RouteTiming {
  double us = std::numeric_limits<double>::infinity();
  double length_m = 0;
  std::size_t found = 0;
};

// findPath and findStraightPath, with just enough nodes for no path to come back partial.
class DetourSearch {
 public:
  explicit DetourSearch(const nav::Mesh& mesh)
      : detour_(nav::to_detour(mesh).value()),
        base_(detour_->getPolyRefBase(detour_->getTile(0))),
        path_(mesh.polygon_count()),
        corners_(mesh.polygon_count()) {
    query_.init(detour_.get(), static_cast<int>(mesh.polygon_count()));
  }

  std::optional<float> length_m(const Journey& journey) {
    const auto& [from, to] = journey;
    const auto room = static_cast<int>(path_.size());
    int polygons = 0;
    int corners = 0;
    if (query_.findPath(base_ + from.polygon, base_ + to.polygon, &from.position.x, &to.position.x,
                        &filter_, path_.data(), &polygons, room) != DT_SUCCESS) {
      return std::nullopt;
    }
    query_.findStraightPath(&from.position.x, &to.position.x, path_.data(), polygons,
                            &corners_[0].x, nullptr, nullptr, &corners, room);
    float total_m = 0;
    for (int at = 1; at < corners; ++at)
      total_m += nav::distance_between(corners_[at - 1], corners_[at]);
    return total_m;
  }

 private:
  std::shared_ptr<const dtNavMesh> detour_;
  dtPolyRef base_;
  dtNavMeshQuery query_;
  dtQueryFilter filter_;
  std::vector<dtPolyRef> path_;
  std::vector<glm::vec3> corners_;
};

class OwnSearch {
 public:
  explicit OwnSearch(const nav::Router& router) : router_(router) {}

  std::optional<float> length_m(const Journey& journey) {
    router_.find(journey.first, journey.second, scratch_, route_);
    work_ += route_.work;
    ++routes_;
    return route_.found ? std::optional(route_.length_m) : std::nullopt;
  }
  double mean_work() const { return work_ / routes_; }

 private:
  const nav::Router& router_;
  nav::Router::Scratch scratch_;
  nav::Route route_;
  double work_ = 0;
  double routes_ = 0;
};

// Keeps the time of the fastest round.
template <typename Search>
void time_journeys(Search& search, std::span<const Journey> journeys, RouteTiming& timing) {
  timing = {.us = timing.us};
  const double ms = time_ms([&] {
    for (const Journey& journey : journeys) {
      const std::optional<float> length_m = search.length_m(journey);
      timing.found += length_m ? 1 : 0;
      timing.length_m += length_m.value_or(0);
    }
  });
  timing.us = std::min(timing.us, 1000 * ms / static_cast<double>(journeys.size()));
}

void compare_with_detour(Report& report, const std::string& name, const nav::Router& router,
                         std::span<const Journey> journeys, double target) {
  OwnSearch own(router);
  DetourSearch detour(router.mesh());
  RouteTiming ours;
  RouteTiming theirs;
  for (int round = 0; round < 5; ++round) {
    time_journeys(own, journeys, ours);
    time_journeys(detour, journeys, theirs);
  }
  if (ours.found != journeys.size() || theirs.found != journeys.size()) {
    report.unmeasured(name + "_speedup", "a route was not found");
    return;
  }
  report.note(name, ours.us, "us a route");
  report.note(name + "_work", own.mean_work(), "units a route");
  report.note(name + "_detour", theirs.us, "us a route");
  report.note(name + "_length", ours.length_m / theirs.length_m, "of Detour's");
  report.at_least(name + "_speedup", theirs.us / ours.us, target);
}

std::vector<Journey> scenario_journeys(const nav::Mesh& mesh, const std::filesystem::path& file) {
  std::ifstream text(file);
  std::vector<Journey> journeys;
  std::string skipped;
  std::getline(text, skipped);
  for (glm::vec2 from{}, to{}; text >> skipped >> skipped >> skipped >> skipped >> from.x >>
                               from.y >> to.x >> to.y >> skipped;) {
    journeys.emplace_back(mesh.nearest(from + 0.5F, 2).value(), mesh.nearest(to + 0.5F, 2).value());
  }
  return journeys;
}

void bench_routes(Report& report) {
  const std::filesystem::path map = shared_folder() / "data/maps/grid/Milan_0_1024.map";
  const absl::StatusOr<nav::Level> level = nav::load_level(map, {.cache_folder = {}});
  if (!level.ok()) {
    for (const char* name : {"route_any_speedup", "route_popular_speedup"}) {
      report.unmeasured(name, std::string(level.status().message()));
    }
    return;
  }
  const nav::Mesh& mesh = level->mesh;
  std::optional<nav::Router> router;
  report.note("route_hierarchy_build", time_ms([&] { router.emplace(mesh); }), "ms");
  compare_with_detour(report, "route_any", *router, scenario_journeys(mesh, map.string() + ".scen"),
                      2);

  // People from all over town, each to some spot in one of a hundred parks.
  Random random(1, 0, purpose("popular routes"));
  std::vector<nav::Destination> parks(100);
  for (nav::Destination& park : parks) park = {mesh.random_point(random), 30, 100};
  std::vector<Journey> journeys(10'000);
  for (Journey& journey : journeys) {
    const nav::Destination& park = parks[random.below(parks.size())];
    journey = {mesh.random_point(random),
               mesh.random_point_near(park.centre, park.radius_m, random)};
  }
  report.note("route_hierarchy_and_tables_build", time_ms([&] { router.emplace(mesh, parks); }),
              "ms");
  compare_with_detour(report, "route_popular", *router, journeys, 5);
}

// Blocks of 32 m between streets of 8 m, with one block in twelve left open as a square.
nav::Grid town_of_blocks(int side) {
  nav::Grid grid{side, side};
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      const bool is_square = Random(row / 10, column / 10, purpose("square")).below(12) == 0;
      grid.open.push_back(row % 10 < 2 || column % 10 < 2 || is_square);
    }
  }
  return grid;
}

void bench_town_routes(Report& report) {
  const nav::Grid grid = town_of_blocks(1000);
  std::optional<nav::Mesh> mesh;
  std::optional<nav::Router> router;
  report.note("town_bake", time_ms([&] { mesh = nav::bake_grid(grid, {4, 4}).value(); }), "ms");
  report.note("town_polygons", mesh->polygon_count(), "polygons");
  report.note("town_hierarchy_build", time_ms([&] { router.emplace(*mesh); }), "ms");
  report.note("town_hierarchy_memory", static_cast<double>(router->memory_bytes()) / 1e6, "MB");

  Random random(1, 0, purpose("town routes"));
  for (const int reach_m : {300, 4000}) {
    std::vector<Journey> journeys(5000);
    for (auto& [from, to] : journeys) {
      from = mesh->random_point(random);
      do {
        to = mesh->random_point(random);
      } while (nav::distance_between(from.position, to.position) > static_cast<float>(reach_m));
    }
    OwnSearch own(*router);
    RouteTiming timing;
    for (int round = 0; round < 3; ++round) time_journeys(own, journeys, timing);
    const std::string name = "town_route_within_" + std::to_string(reach_m) + "m";
    report.note(name, timing.us, "us a route");
    report.note(name + "_work", own.mean_work(), "units a route");
  }
}

// Times the same journeys on a grid with its costs, and with all its open cells at a cost of 1.
void compare_with_plain(Report& report, const std::string& name, const nav::Grid& grid,
                        float cell_m) {
  nav::Grid plain = grid;
  plain.area_costs.resize(nav::kPlainArea + 1);
  for (nav::AreaId& cell : plain.open) cell = std::min(cell, nav::kPlainArea);
  const nav::Mesh costed_mesh = nav::bake_grid(grid, glm::vec2(cell_m)).value();
  const nav::Mesh plain_mesh = nav::bake_grid(plain, glm::vec2(cell_m)).value();
  std::optional<nav::Router> costed_router;
  report.note(name + "_build", time_ms([&] { costed_router.emplace(costed_mesh); }), "ms");
  report.note(name + "_memory", static_cast<double>(costed_router->memory_bytes()) / 1e6, "MB");
  const nav::Router plain_router(plain_mesh);

  Random random(1, 0, purpose("costed routes"));
  std::vector<Journey> costed_journeys;
  std::vector<Journey> plain_journeys;
  const auto on_plain = [&](const nav::GroundPoint& point) {
    return plain_mesh.nearest(nav::xz(point.position), INFINITY, nav::Mesh::main_component())
        .value();
  };
  while (costed_journeys.size() < 2000) {
    const nav::GroundPoint from = costed_mesh.random_point(random);
    const nav::GroundPoint to = costed_mesh.random_point(random);
    costed_journeys.emplace_back(from, to);
    plain_journeys.emplace_back(on_plain(from), on_plain(to));
  }
  OwnSearch costed_search(*costed_router);
  OwnSearch plain_search(plain_router);
  RouteTiming with;
  RouteTiming without;
  for (int round = 0; round < 5; ++round) {
    time_journeys(costed_search, costed_journeys, with);
    time_journeys(plain_search, plain_journeys, without);
  }
  if (with.found != costed_journeys.size() || without.found != with.found) {
    return report.unmeasured(name + "_slowdown", "a route was not found");
  }
  report.note(name + "_polygons", costed_mesh.polygon_count(), "polygons");
  report.note(name + "_plain_polygons", plain_mesh.polygon_count(), "polygons");
  report.note(name, with.us, "us a route");
  report.note(name + "_plain", without.us, "us a route");
  report.at_most(name + "_slowdown", with.us / without.us, 1.5);
}

// Makes ground cost 2 in one square of five.
nav::Grid with_costly_squares(nav::Grid grid, int side) {
  grid.area_costs.push_back(2);
  for (int cell = 0; cell < std::ssize(grid.open); ++cell) {
    Random random(cell / grid.columns / side, cell % grid.columns / side, purpose("costly"));
    if (grid.open[cell] != nav::kBlockedArea && random.below(5) == 0) ++grid.open[cell];
  }
  return grid;
}

absl::StatusOr<nav::Grid> shared_grid(const char* file, const std::vector<nav::CostRule>& costs) {
  const absl::StatusOr<std::string> text = nav::read_level_file(shared_folder() / file);
  return text.ok() ? nav::parse_grid_map(*text, costs) : text.status();
}

void bench_costed_routes(Report& report) {
  const auto market = shared_grid("worlds/eelmarket/town.map", {{"G", 1.6F}, {"S", 4}});
  const auto milan = shared_grid("data/maps/grid/Milan_0_1024.map", {});
  if (market.ok() && milan.ok()) {
    compare_with_plain(report, "costs_market", *market, 1);
    compare_with_plain(report, "costs_milan", with_costly_squares(*milan, 64), 1);
  } else {
    report.unmeasured("costs_shared_maps",
                      std::string((market.ok() ? milan : market).status().message()));
  }
  compare_with_plain(report, "costs_town", with_costly_squares(town_of_blocks(250), 10), 4);
  const nav::Grid field{256, 256, std::vector(std::size_t{256} * 256, nav::kPlainArea)};
  compare_with_plain(report, "costs_field", with_costly_squares(field, 16), 1);
}

const Part kCostedRoutesPart("costs", bench_costed_routes);
const Part kRoutesPart("routes", bench_routes);
const Part kTownRoutesPart("town_routes", bench_town_routes);

}  // namespace
}  // namespace townsfolk::bench
