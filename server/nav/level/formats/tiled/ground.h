#pragma once

#include "server/nav/level/formats/flat/grid_painter.h"
#include "server/nav/level/formats/tiled/objects.h"

namespace townsfolk::nav::tiled {

// Paints what a map's tiles and objects make of its ground.
class Ground {
 public:
  // Open ground under the tiles from `first` up to `end`.
  static absl::StatusOr<Ground> under(glm::ivec2 first, glm::ivec2 end, const Projection& view);

  void add_tiles(const Layer& layer, const std::vector<Painted>& blocks,
                 const Tilesets::Numbering& numbering);
  void add_objects(const Layer& layer, std::vector<MapObject>& objects, Areas& areas);

  // Whether any tile or object has blocked ground or given it a cost.
  bool is_changed() const { return is_changed_; }
  flat::GridPainter& painter() { return painter_; }

 private:
  Ground(const Projection& view, flat::GridPainter painter)
      : view_(view), painter_(std::move(painter)) {}

  void open_shifted_tiles(glm::ivec2 first, glm::ivec2 end);
  void paint_tile(glm::ivec2 tile, glm::dvec2 offset_px, AreaId area);
  void block_picture(const Layer& layer, glm::ivec2 at, const TileUse& use);
  void block_colliders(const Tile& tile, const Affine& ground_of_picture);

  const Projection& view_;
  flat::GridPainter painter_;
  std::vector<glm::dvec2> outline_;
  bool is_changed_ = false;
};

}  // namespace townsfolk::nav::tiled
