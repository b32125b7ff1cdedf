#pragma once

#include "server/nav/level/formats/flat/outline.h"
#include "server/nav/level/formats/formats.h"

namespace townsfolk::nav::flat {

// Paints area ids on a grid. The grid starts with one cell for each tile, and its cells are halved
// when something is painted that does not follow them. Outlines are in metres, and must be finite.
class GridPainter {
 public:
  // The grid holds the tiles from `first` up to `end`, which check_size() must have accepted.
  GridPainter(glm::ivec2 first, glm::ivec2 end, glm::dvec2 tile_m, AreaId area);

  static absl::Status check_size(glm::dvec2 first, glm::dvec2 end);

  void paint_tile(glm::ivec2 tile, AreaId area);
  // Paints the cells whose centres are inside, so outlines that share an edge leave no gap.
  void paint_inside(Points outline, AreaId area);
  // Like paint_inside, but a line, or a part that is thinner than a cell, is painted one cell wide.
  void paint(const Outline& outline, AreaId area);

  // Ground outside the grid is blocked.
  bool is_open(glm::dvec2 point) const;
  // Once the work has passed its limit, nothing more is painted, and finish() fails.
  bool has_work_left() const;

  // Moves the grid into `map`.
  absl::Status finish(const Areas& areas, TileMap& map);

 private:
  glm::dvec2 cell_m() const { return tile_m_ / static_cast<double>(fineness_); }
  glm::dvec2 in_cells(glm::dvec2 point) const;
  bool follows_cells(Points outline) const;
  void halve_cells();
  void prepare(Points outline, bool is_closed);
  void fill(glm::ivec2 first, glm::ivec2 end, AreaId area);
  void fill_at(glm::dvec2 cell, AreaId area);
  void fill_inside(AreaId area);
  bool fill_thin_parts(bool is_closed, int axis, AreaId area);

  Grid grid_;
  glm::dvec2 tile_m_;
  // The cells along one side of a tile.
  int fineness_ = 1;
  int fineness_max_ = 1;
  bool has_rounded_ = false;
  std::int64_t work_ = 0;
  // The outline that is being painted, in cells.
  std::vector<glm::dvec2> points_;
  std::vector<double> crossings_;
};

}  // namespace townsfolk::nav::flat
