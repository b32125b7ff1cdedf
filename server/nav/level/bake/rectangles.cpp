#include "server/nav/level/bake/rectangles.h"

#include <fmt/core.h>

namespace townsfolk::nav {
namespace {

// One axis of a grid, and the lines on which shrunk walls can lie along it.
struct ShrunkAxis {
  ShrunkAxis(int cells, int origin, float cell_m, std::int64_t radius, bool has_areas) {
    for (int line = 0; line <= cells; ++line) {
      borders.push_back(std::llround((origin + line) * kUnitsPerMetre * cell_m));
      lines.insert(lines.end(), {borders.back() - radius, borders.back() + radius});
      if (has_areas) lines.push_back(borders.back());
    }
    std::ranges::sort(lines);
    lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
    for (const std::int64_t border : borders) {
      line_before.push_back(std::ranges::lower_bound(lines, border - radius) - lines.begin());
      line_on.push_back(std::ranges::lower_bound(lines, border) - lines.begin());
      line_after.push_back(std::ranges::lower_bound(lines, border + radius) - lines.begin());
    }
  }

  std::vector<std::int64_t> borders;
  std::vector<std::int64_t> lines;
  std::vector<int> line_before;  // One for each border.
  std::vector<int> line_on;      // Only for a grid with areas.
  std::vector<int> line_after;
};

// Returns the spans that are open in all rows from `first_row` up to `end_row`, shrunk at both
// ends, as boxes that start on the line `low`.
std::vector<Rectangles::Box> open_stretches(const Grid& grid, const ShrunkAxis& x, int first_row,
                                            int end_row, int low) {
  std::vector<Rectangles::Box> stretches;
  if (first_row < 0 || end_row > grid.rows) return stretches;
  std::vector<std::uint8_t> open(grid.columns, 1);
  for (int row = first_row; row < end_row; ++row) {
    const std::uint8_t* cells = &grid.open[static_cast<std::size_t>(row) * grid.columns];
    for (int column = 0; column < grid.columns; ++column) open[column] &= cells[column] != 0;
  }
  for (auto start = open.begin(); (start = std::find(start, open.end(), 1)) != open.end();) {
    const auto end = std::find(start, open.end(), 0);
    const int left = x.line_after[start - open.begin()];
    const int right = x.line_before[end - open.begin()];
    if (left < right) stretches.push_back({left, right, low, low});
    start = end;
  }
  return stretches;
}

// Splits stretches wherever the area changes along `row`.
std::vector<Rectangles::Box> split_by_area(const std::vector<Rectangles::Box>& stretches,
                                           const Grid& grid, const ShrunkAxis& x, int row) {
  std::vector<Rectangles::Box> parts;
  for (Rectangles::Box rest : stretches) {
    const AreaId* cells = &grid.open[static_cast<std::size_t>(row) * grid.columns];
    auto column = std::ranges::upper_bound(x.line_on, rest.left) - x.line_on.begin();
    for (rest.area = cells[column - 1]; x.line_on[column] < rest.right; ++column) {
      if (cells[column] == rest.area) continue;
      parts.emplace_back(rest).right = x.line_on[column];
      rest.left = x.line_on[column];
      rest.area = cells[column];
    }
    parts.push_back(rest);
  }
  return parts;
}

void list_corners(Rectangles& cut, bool has_areas) {
  cut.corners_on.resize(cut.z_lines.size());
  cut.corners_on_x.resize(cut.x_lines.size());
  for (const Rectangles::Box& box : cut.boxes) {
    for (const int line : {box.low, box.high}) {
      cut.corners_on[line].insert(cut.corners_on[line].end(), {box.left, box.right});
    }
    if (!has_areas) continue;
    for (const int line : {box.left, box.right}) {
      cut.corners_on_x[line].insert(cut.corners_on_x[line].end(), {box.low, box.high});
    }
  }
  for (auto* lines : {&cut.corners_on, &cut.corners_on_x}) {
    for (std::vector<int>& corners : *lines) {
      std::ranges::sort(corners);
      corners.erase(std::unique(corners.begin(), corners.end()), corners.end());
    }
  }
}

}  // namespace

absl::StatusOr<Rectangles> cut_into_rectangles(const Grid& grid, glm::vec2 cell_m, float radius_m) {
  // Even a point must not slip between two cells that touch at their corners.
  const auto radius = std::max<std::int64_t>(1, std::llround(std::ceil(radius_m * kUnitsPerMetre)));
  const bool has_areas = grid.area_costs.size() > kPlainArea + 1;
  const ShrunkAxis x(grid.columns, grid.origin.x, cell_m.x, radius, has_areas);
  const ShrunkAxis z(grid.rows, grid.origin.y, cell_m.y, radius, has_areas);
  Rectangles cut{x.lines, z.lines};

  // Sweep the bands between z lines. A box grows for as long as its stretch stays the same.
  std::vector<Rectangles::Box> growing;
  for (int line = 0; line < std::ssize(z.lines); ++line) {
    const int first_row = std::ranges::upper_bound(z.line_after, line) - z.line_after.begin() - 1;
    const int end_row = std::ranges::upper_bound(z.line_before, line) - z.line_before.begin();
    std::vector<Rectangles::Box> band = open_stretches(grid, x, first_row, end_row, line);
    if (has_areas) {
      const int row = std::ranges::upper_bound(z.line_on, line) - z.line_on.begin() - 1;
      band = split_by_area(band, grid, x, row);
    }
    auto same = band.begin();
    for (const Rectangles::Box& box : growing) {
      while (same != band.end() && same->left < box.left) ++same;
      if (same != band.end() && same->left == box.left && same->right == box.right &&
          same->area == box.area) {
        same->low = box.low;
      } else {
        cut.boxes.push_back({box.left, box.right, box.low, line, box.area});
      }
    }
    growing = std::move(band);
    if (cut.boxes.size() > kGridRectanglesMax) {
      return absl::InvalidArgumentError(fmt::format(
          "the map is too intricate: its ground makes more than {} rectangles. Use a coarser "
          "grid, or clear away single cells that block or have a cost",
          kGridRectanglesMax));
    }
  }
  list_corners(cut, has_areas);
  return cut;
}

}  // namespace townsfolk::nav
