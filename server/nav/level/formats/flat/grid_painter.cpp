#include "server/nav/level/formats/flat/grid_painter.h"

#include <glm/common.hpp>

#include "server/nav/level/formats/text.h"

namespace townsfolk::nav::flat {
namespace {

// In cells written.
constexpr std::int64_t kWorkMax = std::int64_t{1} << 33;
constexpr std::int64_t kWorkForAPoint = 16;
// Half of the default body's radius, like the voxels of a mesh's bake.
constexpr double kFineCellM = 0.125;
constexpr int kFinenessMin = 4;
// With larger cells, rounding can shut a door of 1 m.
constexpr double kCoarseCellM = 0.25;
constexpr double kOnBorderM = 0.001;

// Returns the first cell whose centre is not below `at`, from 0 to `count`.
int first_centre_from(double at, int count) {
  return static_cast<int>(std::clamp(std::ceil(at - 0.5), 0.0, static_cast<double>(count)));
}

}  // namespace

absl::Status GridPainter::check_size(glm::dvec2 first, glm::dvec2 end) {
  const glm::dvec2 size = end - first;
  if (std::min(size.x, size.y) >= 1 && std::max(size.x, size.y) <= kGridSideMax) {
    return absl::OkStatus();
  }
  return bad_level("the map is {} by {} tiles, and each side must be from 1 to {}. Resize it",
                   size.x, size.y, kGridSideMax);
}

GridPainter::GridPainter(glm::ivec2 first, glm::ivec2 end, glm::dvec2 tile_m, AreaId area)
    : grid_{.columns = end.x - first.x, .rows = end.y - first.y, .origin = first}, tile_m_(tile_m) {
  grid_.open.assign(static_cast<std::size_t>(grid_.columns) * grid_.rows, area);
  const int reach = std::max({std::abs(first.x), std::abs(first.y), 1});
  const int room = std::min(kGridSideMax / std::max(grid_.columns, grid_.rows), (1 << 30) / reach);
  while (
      2 * fineness_max_ <= room &&
      std::min(tile_m.x, tile_m.y) / (2 * fineness_max_) >= kCellMinM &&
      (fineness_max_ < kFinenessMin || std::max(tile_m.x, tile_m.y) / fineness_max_ > kFineCellM)) {
    fineness_max_ *= 2;
  }
}

glm::dvec2 GridPainter::in_cells(glm::dvec2 point) const {
  return point / cell_m() - glm::dvec2(grid_.origin);
}

bool GridPainter::follows_cells(Points outline) const {
  glm::dvec2 before = glm::round(in_cells(outline.back()));
  for (const glm::dvec2 point : outline) {
    const glm::dvec2 corner = glm::round(in_cells(point));
    const glm::dvec2 error_m = glm::abs(in_cells(point) - corner) * cell_m();
    if (std::max(error_m.x, error_m.y) > kOnBorderM) return false;
    // An edge must run along one axis. If it has no length, the outline may be a line.
    if ((corner.x == before.x) == (corner.y == before.y)) return false;
    before = corner;
  }
  return true;
}

void GridPainter::halve_cells() {
  std::vector<AreaId> cells(4 * grid_.open.size());
  const std::size_t columns = grid_.columns;
  for (std::size_t row = 0; row < static_cast<std::size_t>(grid_.rows); ++row) {
    AreaId* halves = &cells[4 * row * columns];
    for (std::size_t at = 0; at < 2 * columns; ++at)
      halves[at] = grid_.open[row * columns + at / 2];
    std::copy_n(halves, 2 * columns, halves + 2 * columns);
  }
  grid_.open = std::move(cells);
  grid_.columns *= 2;
  grid_.rows *= 2;
  grid_.origin *= 2;
  fineness_ *= 2;
}

void GridPainter::prepare(Points outline, bool is_closed) {
  while (!has_rounded_ && !(is_closed && follows_cells(outline))) {
    has_rounded_ = fineness_ == fineness_max_;
    if (!has_rounded_) halve_cells();
  }
  points_.clear();
  for (const glm::dvec2 point : outline) points_.push_back(in_cells(point));
  work_ += 4 * kWorkForAPoint * std::ssize(outline);
}

void GridPainter::fill(glm::ivec2 first, glm::ivec2 end, AreaId area) {
  for (int row = first.y; row < end.y && first.x < end.x; ++row) {
    std::fill_n(&grid_.open[static_cast<std::size_t>(row) * grid_.columns + first.x],
                end.x - first.x, area);
    work_ += end.x - first.x;
  }
}

void GridPainter::fill_at(glm::dvec2 cell, AreaId area) {
  if (cell.x >= 0 && cell.x < grid_.columns && cell.y >= 0 && cell.y < grid_.rows) {
    fill(cell, glm::ivec2(cell) + 1, area);
  }
}

void GridPainter::fill_inside(AreaId area) {
  const auto [low, high] = box_of(points_);
  const int end_row = first_centre_from(high.y + 1, grid_.rows);
  for (int row = first_centre_from(low.y, grid_.rows); row < end_row; ++row) {
    work_ += kWorkForAPoint * std::ssize(points_);
    find_crossings(points_, true, 1, row + 0.5, crossings_);
    for (std::size_t at = 0; at + 1 < crossings_.size(); at += 2) {
      fill({first_centre_from(crossings_[at], grid_.columns), row},
           {first_centre_from(crossings_[at + 1], grid_.columns), row + 1}, area);
    }
  }
}

// Where the outline passes between the centres of two neighbouring cells, this paints the nearer
// cell. So no step from cell to cell can cross it. Returns whether it met the outline at all.
bool GridPainter::fill_thin_parts(bool is_closed, int axis, AreaId area) {
  const auto [low, high] = box_of(points_);
  const int count = axis == 0 ? grid_.columns : grid_.rows;
  const std::size_t stride = is_closed ? 2 : 1;
  const int end_line = first_centre_from(high[axis] + 1, count);
  bool has_met = false;
  for (int line = first_centre_from(low[axis], count); line < end_line; ++line) {
    work_ += kWorkForAPoint * std::ssize(points_);
    find_crossings(points_, is_closed, axis, line + 0.5, crossings_);
    for (std::size_t at = 0; at + stride <= crossings_.size(); at += stride) {
      has_met = true;
      const double from = crossings_[at];
      const double to = crossings_[at + stride - 1];
      if (std::ceil(from - 0.5) < std::ceil(to - 0.5)) continue;
      glm::dvec2 cell((from + to) / 2);
      cell[axis] = line;
      fill_at(cell, area);
    }
  }
  return has_met;
}

void GridPainter::paint_tile(glm::ivec2 tile, AreaId area) {
  const glm::dvec2 cell =
      glm::dvec2(tile) * static_cast<double>(fineness_) - glm::dvec2(grid_.origin);
  if (has_work_left() && cell.x >= 0 && cell.x < grid_.columns && cell.y >= 0 &&
      cell.y < grid_.rows) {
    fill(cell, glm::ivec2(cell) + fineness_, area);
  }
}

void GridPainter::paint_inside(Points outline, AreaId area) {
  if (!has_work_left()) return;
  prepare(outline, true);
  fill_inside(area);
}

void GridPainter::paint(const Outline& outline, AreaId area) {
  if (!has_work_left() || outline.shape == LevelObject::Shape::kPoint) return;
  const bool is_closed = outline.shape != LevelObject::Shape::kPolyline;
  prepare(outline.points, is_closed);
  if (is_closed) fill_inside(area);
  const bool meets_column = fill_thin_parts(is_closed, 0, area);
  const bool meets_row = fill_thin_parts(is_closed, 1, area);
  if (!meets_column && !meets_row) {
    const auto [low, high] = box_of(points_);
    fill_at((low + high) / 2.0, area);
  }
}

bool GridPainter::is_open(glm::dvec2 point) const {
  const glm::ivec2 cell = glm::clamp(glm::floor(in_cells(point)), -1.0, double{kGridSideMax});
  return grid_.is_open(cell.x, cell.y);
}

bool GridPainter::has_work_left() const { return work_ <= kWorkMax; }

absl::Status GridPainter::finish(const Areas& areas, TileMap& map) {
  if (!has_work_left()) {
    return bad_level("shapes cover the map too many times over. Merge or simplify them");
  }
  if (const double side_m = std::max(cell_m().x, cell_m().y);
      has_rounded_ && side_m > kCoarseCellM) {
    map.warnings.push_back(fmt::format(
        "the map is so large that its shapes are rounded to {:.3g} m, which can shut a narrow "
        "door. Make the map smaller, or keep its shapes on the tiles",
        side_m));
  }
  grid_.area_costs = areas.costs();
  map.grid = std::move(grid_);
  map.cell_m = cell_m();
  return absl::OkStatus();
}

}  // namespace townsfolk::nav::flat
