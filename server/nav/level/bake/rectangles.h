#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <vector>

#include "server/nav/level/bake/triangulation.h"
#include "server/nav/level/grid.h"

namespace townsfolk::nav {

inline constexpr std::size_t kGridRectanglesMax = 500'000;

// A grid's ground, shrunk by a body's radius, as rectangles. Shrunk walls lie only one radius to
// either side of the grid's lines, so no finer voxels are needed to hold them exactly. Borders
// between areas lie on the grid's lines.
struct Rectangles {
  // Indices into the lines below.
  struct Box {
    int left, right, low, high;
    AreaId area = kPlainArea;
  };

  std::vector<std::int64_t> x_lines;  // In exact units, ascending.
  std::vector<std::int64_t> z_lines;
  std::vector<Box> boxes;
  // For each z line, the x lines at which a box has a corner on it, ascending.
  std::vector<std::vector<int>> corners_on;
  // Likewise, the z lines for each x line. Boxes meet along those only if their areas differ.
  std::vector<std::vector<int>> corners_on_x;
};

absl::StatusOr<Rectangles> cut_into_rectangles(const Grid& grid, glm::vec2 cell_m, float radius_m);

// The triangles meet edge to edge.
Triangulation triangulate(const Rectangles& cut, std::span<const float> area_costs);

}  // namespace townsfolk::nav
