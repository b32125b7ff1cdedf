#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string_view>
#include <vector>

#include "server/nav/level/level.h"

namespace townsfolk::nav {

inline constexpr int kGridSideMax = 8192;

// Cells, each with an area id. Columns run along x and rows along z.
struct Grid {
  int columns = 0;
  int rows = 0;
  std::vector<AreaId> open;  // Row by row.
  std::vector<float> area_costs{kBlockedCost, 1};
  // Where cell (0, 0) lies, in cells from the origin.
  glm::ivec2 origin{0, 0};

  bool is_open(int column, int row) const {
    return column >= 0 && column < columns && row >= 0 && row < rows &&
           open[static_cast<std::size_t>(row) * columns + column] != 0;
  }
};

// Reads the text of a Moving AI `.map` file. Each cost is named by a character.
absl::StatusOr<Grid> parse_grid_map(std::string_view text, const std::vector<CostRule>& costs = {});

absl::StatusOr<Mesh> bake_grid(const Grid& grid, glm::vec2 cell_m, float radius_m = kBodyRadiusM,
                               const BakeProgress& progress = {});

}  // namespace townsfolk::nav
