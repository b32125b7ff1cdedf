#include "server/nav/level/formats/tiled/projection.h"

#include <glm/common.hpp>
#include <glm/matrix.hpp>
#include <numbers>

#include "server/nav/level/formats/text.h"

namespace townsfolk::nav::tiled {

flat::Outline Affine::operator()(flat::Outline outline) const {
  for (glm::dvec2& point : outline.points) point = (*this)(point);
  return outline;
}

Affine turned_by(double degrees) {
  const double angle = degrees * std::numbers::pi / 180;
  return {{std::cos(angle), std::sin(angle), -std::sin(angle), std::cos(angle)}};
}

Affine isometric_view(glm::dvec2 tile_px) {
  const double across = tile_px.x / tile_px.y / 2;
  return {{across, 0.5, -across, 0.5}};
}

absl::StatusOr<Projection> Projection::of(pugi::xml_node map, double cell_m) {
  constexpr std::array<std::string_view, 4> kKinds{"orthogonal", "isometric", "staggered",
                                                   "hexagonal"};
  const std::string_view orientation = map.attribute("orientation").as_string("orthogonal");
  const auto* const kind = std::ranges::find(kKinds, orientation);
  if (kind == kKinds.end()) {
    return bad_level(
        "{} maps are not supported. Use an orthogonal, isometric, staggered or hexagonal map",
        orientation);
  }
  Projection view;
  view.kind_ = static_cast<Kind>(kind - kKinds.begin());
  view.tile_px_ = {std::max(map.attribute("tilewidth").as_int(), 1),
                   std::max(map.attribute("tileheight").as_int(), 1)};
  view.step_px_ = view.tile_px_;
  if (view.has_shifts()) {
    if (absl::Status status = view.read_shifts(map); !status.ok()) return status;
  } else if (view.kind_ == Kind::kIsometric) {
    view.screen_of_object_ = isometric_view(view.tile_px_);
  }
  if (view.kind_ != Kind::kHexagonal) {
    view.outline_px_ = view.footprint_px({0, 0}, view.tile_px_).points;
  }
  view.place_on_ground(cell_m);
  return view;
}

absl::Status Projection::read_shifts(pugi::xml_node map) {
  shift_axis_ = std::string_view(map.attribute("staggeraxis").value()) == "x" ? 0 : 1;
  shifts_even_ = std::string_view(map.attribute("staggerindex").value()) == "even";
  glm::dvec2 side(0);
  if (kind_ == Kind::kHexagonal) side[shift_axis_] = map.attribute("hexsidelength").as_int();
  if (std::min(tile_px_.x, tile_px_.y) < 2 || side[shift_axis_] < 0 ||
      side[shift_axis_] > tile_px_[shift_axis_]) {
    return bad_level(
        "a tile must be at least 2 pixels each way, and a hexagon's side must fit in it. Correct "
        "the map's properties in Tiled");
  }
  // Tiled rounds the slanting parts down to whole pixels.
  const glm::dvec2 slant = glm::floor((tile_px_ - side) / 2.0);
  tile_px_ = 2.0 * slant + side;
  step_px_ = tile_px_;
  step_px_[shift_axis_] -= slant[shift_axis_];
  const glm::dvec2 far = slant + side;
  outline_px_ = {{0, far.y},          {0, slant.y},          {slant.x, 0},
                 {far.x, 0},          {tile_px_.x, slant.y}, {tile_px_.x, far.y},
                 {far.x, tile_px_.y}, {slant.x, tile_px_.y}};
  return absl::OkStatus();
}

void Projection::place_on_ground(double cell_m) {
  tile_m_ = glm::dvec2(cell_m);
  if (kind_ == Kind::kOrthogonal) {
    tile_m_.y *= tile_px_.y / tile_px_.x;
    ground_of_screen_ = scaled_by(tile_m_ / tile_px_);
  } else if (kind_ == Kind::kHexagonal) {
    // The centres lie as those of regular hexagons do, however flat the tiles are drawn.
    glm::dvec2 step_m(std::numbers::sqrt3 * cell_m);
    step_m[shift_axis_] = 1.5 * cell_m;
    ground_of_screen_ = scaled_by(step_m / step_px_);
  } else {
    const glm::dvec2 top_corner = corner_px({0, 0}) + glm::dvec2(tile_px_.x / 2, 0);
    ground_of_screen_ = scaled_by(tile_m_ / tile_px_.y) *
                        Affine{glm::inverse(isometric_view(tile_px_).linear)} *
                        moved_by(-top_corner);
  }
}

glm::dvec2 Projection::corner_px(glm::ivec2 tile) const {
  if (kind_ == Kind::kIsometric) {
    return glm::dvec2(tile.x - tile.y - 1, tile.x + tile.y) * tile_px_ / 2.0;
  }
  glm::dvec2 corner = glm::dvec2(tile) * step_px_;
  if (has_shifts() && (tile[shift_axis_] % 2 == 0) == shifts_even_) {
    corner[1 - shift_axis_] += tile_px_[1 - shift_axis_] / 2;
  }
  return corner;
}

glm::ivec2 Projection::square_of(glm::ivec2 tile) const {
  if (kind_ != Kind::kStaggered) return tile;
  return glm::floor(ground_of_screen_(corner_px(tile) + tile_px_ / 2.0) / tile_m_);
}

void Projection::find_outline(glm::ivec2 tile, glm::dvec2 offset_px,
                              std::vector<glm::dvec2>& points) const {
  const Affine place = ground_of_screen_ * moved_by(corner_px(tile) + offset_px);
  points.clear();
  for (const glm::dvec2 point : outline_px_) points.push_back(place(point));
}

flat::Outline Projection::footprint_px(glm::dvec2 corner_px, glm::dvec2 size_px) const {
  if (!has_diamonds()) return flat::rectangle(corner_px, corner_px + size_px);
  const glm::dvec2 bottom = corner_px + glm::dvec2(size_px.x / 2, size_px.y);
  const double side_px = size_px.x / tile_px_.x * tile_px_.y;
  return (moved_by(bottom) *
          isometric_view(tile_px_))(flat::rectangle(glm::dvec2(-side_px), {0, 0}));
}

}  // namespace townsfolk::nav::tiled
