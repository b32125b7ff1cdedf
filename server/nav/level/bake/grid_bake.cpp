// Grids skip Recast: their triangles are cut straight from the cells.
#include <fmt/core.h>

#include "server/nav/level/bake/rectangles.h"
#include "server/nav/level/bake/triangulation.h"
#include "server/nav/level/grid.h"

namespace townsfolk::nav {
namespace {

absl::Status check_grid_scale(const Grid& grid, glm::vec2 cell_m, float radius_m) {
  if (absl::Status status = check_radius(radius_m); !status.ok()) return status;
  for (const int axis : {0, 1}) {
    if (!(cell_m[axis] >= kCellMinM)) {
      return absl::InvalidArgumentError(
          fmt::format("a size of {} m is too small: give {} m or more", cell_m[axis], kCellMinM));
    }
    const double first = grid.origin[axis];
    const double last = first + (axis == 0 ? grid.columns : grid.rows);
    const double reach_m = std::max(std::abs(first), std::abs(last)) * cell_m[axis];
    if (reach_m > kLevelExtentMaxM) {
      return absl::InvalidArgumentError(
          fmt::format("the map reaches {:.0f} m from the origin, and the limit is {} m. Make it, "
                      "or its cells, smaller",
                      reach_m, kLevelExtentMaxM));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Mesh> bake_grid(const Grid& grid, glm::vec2 cell_m, float radius_m,
                               const BakeProgress& progress) {
  const auto report = [&](float done) {
    if (progress) progress(done);
  };
  if (absl::Status status = check_grid_scale(grid, cell_m, radius_m); !status.ok()) return status;
  const absl::StatusOr<Rectangles> cut = cut_into_rectangles(grid, cell_m, radius_m);
  if (!cut.ok()) return cut.status();
  if (cut->boxes.empty()) {
    return absl::InvalidArgumentError(fmt::format(
        "the map has no ground wide enough for a body of radius {} m. Open some, or make the "
        "map or its cells larger",
        radius_m));
  }
  report(0.1F);
  Triangulation ground = triangulate(*cut, grid.area_costs);
  report(0.4F);
  straighten_walls(ground);
  ground.make_delaunay();
  report(0.7F);
  smooth_staircases(ground, std::min(cell_m.x, cell_m.y) * kUnitsPerMetre);
  Mesh mesh(merge_into_polygons(ground));
  report(1);
  return mesh;
}

absl::StatusOr<Mesh> open_ground(glm::vec2 size_m, float radius_m) {
  return bake_grid(Grid{.columns = 1, .rows = 1, .open = {1}}, size_m, radius_m);
}

}  // namespace townsfolk::nav
