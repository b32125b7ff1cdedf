// Grids skip Recast's voxel stages: its contours are cut straight from the cells.
#include <Recast.h>
#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include <ranges>

#include "server/nav/level/bake/rectangles.h"
#include "server/nav/level/bake/triangulation.h"
#include "server/nav/level/grid.h"

namespace townsfolk::nav {
namespace {

// Recast numbers the vertices and edges of one call in 16 bits.
constexpr std::size_t kBatchVerticesMax = 4096;

// Has Recast triangulate rectangles, in batches, and welds what it returns.
class RectangleTriangulator {
 public:
  RectangleTriangulator(const Rectangles& cut, std::span<const float> area_costs)
      : cut_(cut), area_costs_(area_costs) {}

  std::optional<Triangulation> run() && {
    for (const Rectangles::Box& box : cut_.boxes) {
      add_contour(box);
      if (vertices_.size() / 4 >= kBatchVerticesMax && !flush()) return std::nullopt;
    }
    if (!flush()) return std::nullopt;
    return Triangulation(points_, corners_, std::move(costs_));
  }

 private:
  // A contour has a vertex wherever a neighbouring box has a corner, so the triangles meet edge
  // to edge. Recast winds the other way round from us.
  void add_contour(const Rectangles::Box& box) {
    const auto corners_along = [&](int line) {
      const std::vector<int>& all = cut_.corners_on[line];
      return std::span(std::ranges::lower_bound(all, box.left),
                       std::ranges::upper_bound(all, box.right));
    };
    const auto corners_beside = [&](int line) {
      const std::vector<int>& all = cut_.corners_on_x[line];
      return std::span(std::ranges::upper_bound(all, box.low),
                       std::ranges::lower_bound(all, box.high));
    };
    const std::size_t first = vertices_.size();
    const auto add = [&](int x, int z) { vertices_.insert(vertices_.end(), {x, 0, z, 0}); };
    for (const int x : corners_along(box.high)) add(x, box.high);
    for (const int z : std::views::reverse(corners_beside(box.right))) add(box.right, z);
    for (const int x : std::views::reverse(corners_along(box.low))) add(x, box.low);
    for (const int z : corners_beside(box.left)) add(box.left, z);
    contours_.push_back(
        {.nverts = static_cast<int>((vertices_.size() - first) / 4), .reg = 1, .area = box.area});
  }

  bool flush() {
    if (contours_.empty()) return true;
    int* first = vertices_.data();
    for (rcContour& contour : contours_) {
      contour.verts = std::exchange(first, first + 4 * contour.nverts);
    }
    rcContext context(false);
    rcContourSet set;
    set.conts = contours_.data();
    set.nconts = static_cast<int>(contours_.size());
    rcPolyMesh triangles;
    const bool built = rcBuildPolyMesh(&context, set, 3, triangles);
    // The set's destructor would free these borrowed contours.
    set.conts = nullptr;
    set.nconts = 0;
    const std::size_t expected = vertices_.size() / 4 - 2 * contours_.size();
    if (!built || static_cast<std::size_t>(triangles.npolys) != expected) return false;
    for (int triangle = 0; triangle < triangles.npolys; ++triangle) {
      costs_.push_back(area_costs_[triangles.areas[triangle]]);
      for (const int corner : {2, 1, 0}) {
        const unsigned short* vertex = &triangles.verts[3 * triangles.polys[6 * triangle + corner]];
        corners_.push_back(weld(vertex[0], vertex[2]));
      }
    }
    contours_.clear();
    vertices_.clear();
    return true;
  }

  std::uint32_t weld(int x, int z) {
    const auto [entry, is_new] = point_at_.try_emplace({x, z}, points_.size());
    if (is_new) points_.push_back({cut_.x_lines[x], cut_.z_lines[z]});
    return entry->second;
  }

  const Rectangles& cut_;
  std::span<const float> area_costs_;
  std::vector<rcContour> contours_;
  std::vector<int> vertices_;
  absl::flat_hash_map<std::pair<int, int>, std::uint32_t> point_at_;
  std::vector<Exact> points_;
  std::vector<std::uint32_t> corners_;
  std::vector<float> costs_;
};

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
  std::optional<Triangulation> ground = RectangleTriangulator(*cut, grid.area_costs).run();
  if (!ground) return absl::InternalError("Recast could not triangulate the map");
  report(0.4F);
  straighten_walls(*ground);
  ground->make_delaunay();
  report(0.7F);
  smooth_staircases(*ground, std::min(cell_m.x, cell_m.y) * kUnitsPerMetre);
  Mesh mesh(merge_into_polygons(*ground));
  report(1);
  return mesh;
}

absl::StatusOr<Mesh> open_ground(glm::vec2 size_m, float radius_m) {
  return bake_grid(Grid{.columns = 1, .rows = 1, .open = {1}}, size_m, radius_m);
}

}  // namespace townsfolk::nav
