#pragma once

#include <absl/status/statusor.h>

#include <glm/mat2x2.hpp>
#include <pugixml.hpp>

#include "server/nav/level/formats/flat/outline.h"

namespace townsfolk::nav::tiled {

struct Affine {
  glm::dmat2 linear{1};
  glm::dvec2 shift{0, 0};

  glm::dvec2 operator()(glm::dvec2 point) const { return linear * point + shift; }
  flat::Outline operator()(flat::Outline outline) const;
  // Applies `first`, and then this.
  Affine operator*(const Affine& first) const {
    return {linear * first.linear, (*this)(first.shift)};
  }
};

inline Affine moved_by(glm::dvec2 shift) { return {.shift = shift}; }
inline Affine scaled_by(glm::dvec2 scale) { return {{scale.x, 0, 0, scale.y}}; }
// Clockwise on the screen.
Affine turned_by(double degrees);
// An isometric view stores positions along its slanting axes, both measured in tile heights. This
// takes them to the screen, where the top corner of the first tile is the origin.
Affine isometric_view(glm::dvec2 tile_px);

// Where a map's tiles and objects are on Tiled's screen, in pixels, and on the ground, in metres.
class Projection {
 public:
  enum class Kind { kOrthogonal, kIsometric, kStaggered, kHexagonal };

  static absl::StatusOr<Projection> of(pugi::xml_node map, double cell_m);

  Kind kind() const { return kind_; }
  bool has_diamonds() const { return kind_ == Kind::kIsometric || kind_ == Kind::kStaggered; }
  // Whether every second row or column is shifted.
  bool has_shifts() const { return kind_ == Kind::kStaggered || kind_ == Kind::kHexagonal; }
  glm::dvec2 tile_px() const { return tile_px_; }
  // The sides of a tile on the ground.
  glm::dvec2 tile_m() const { return tile_m_; }
  const Affine& screen_of_object() const { return screen_of_object_; }
  const Affine& ground_of_screen() const { return ground_of_screen_; }

  // The top left of the tile's box on the screen.
  glm::dvec2 corner_px(glm::ivec2 tile) const;
  // The square of the ground that the tile is. A hexagon is none.
  glm::ivec2 square_of(glm::ivec2 tile) const;
  // The tile's outline on the ground, in a layer with that offset.
  void find_outline(glm::ivec2 tile, glm::dvec2 offset_px, std::vector<glm::dvec2>& points) const;
  // The ground that a picture stands on, on the screen. Among diamonds, that is a diamond as wide
  // as the picture at its bottom. Otherwise it is the whole picture.
  flat::Outline footprint_px(glm::dvec2 corner_px, glm::dvec2 size_px) const;

 private:
  absl::Status read_shifts(pugi::xml_node map);
  void place_on_ground(double cell_m);

  Kind kind_ = Kind::kOrthogonal;
  glm::dvec2 tile_px_{1, 1};
  glm::dvec2 tile_m_{1, 1};
  Affine screen_of_object_;
  Affine ground_of_screen_;
  // The tile's outline, from the top left of its box.
  std::vector<glm::dvec2> outline_px_;
  // From one tile's box to the next column's and the next row's.
  glm::dvec2 step_px_{1, 1};
  // 0 if every second column is shifted, and 1 if every second row is.
  int shift_axis_ = 1;
  bool shifts_even_ = false;
};

}  // namespace townsfolk::nav::tiled
