#include "server/nav/level/formats/tiled/ground.h"

#include <glm/common.hpp>

#include "server/nav/level/formats/text.h"

namespace townsfolk::nav::tiled {
namespace {

// This leaves room in a grid for cells of a quarter of a hexagon's side.
constexpr int kHexagonsASideMax = 1024;

// What a tile or an object does to the ground.
struct Effect {
  // The area of all the ground under it.
  std::optional<AreaId> area;
  // Whether its tile or its own property makes it block, by its collision shapes if it has any.
  bool is_solid = false;
};

Effect effect_of(const Layer& layer, std::optional<AreaId> class_area, std::optional<bool> is_solid,
                 const Tile* tile) {
  const bool has_colliders = tile != nullptr && !tile->colliders.empty();
  if (class_area) return {class_area};
  if (layer.blocks && is_solid == false) return {};
  if (layer.blocks && has_colliders && !layer.has_tiles()) return {std::nullopt, true};
  if (layer.blocks) return {kBlockedArea};
  if (!layer.is_solid.value_or(true) || !is_solid.value_or(has_colliders)) return {layer.area};
  return {has_colliders ? layer.area : kBlockedArea, true};
}

// Within a layer, costs are painted first, so that they open nothing that the layer blocks.
constexpr std::array kPassBlocks{false, true};

bool is_painted_in(bool pass_blocks, const Effect& effect) {
  return effect.area && (*effect.area == kBlockedArea) == pass_blocks;
}

// The squares of the ground round the shifted tiles from `first` up to `end`.
std::pair<glm::dvec2, glm::dvec2> squares_round(glm::ivec2 first, glm::ivec2 end,
                                                const Projection& view) {
  std::vector<glm::dvec2> points;
  std::vector<glm::dvec2> outline;
  // Of two neighbouring rows or columns, one is shifted.
  for (const int x : {first.x, first.x + 1, end.x - 2, end.x - 1}) {
    for (const int y : {first.y, first.y + 1, end.y - 2, end.y - 1}) {
      view.find_outline(glm::clamp(glm::ivec2(x, y), first, end - 1), {0, 0}, outline);
      points.insert(points.end(), outline.begin(), outline.end());
    }
  }
  constexpr double kRounding = 1e-6;
  const auto [low, high] = flat::box_of(points);
  return {glm::floor(low / view.tile_m() + kRounding), glm::ceil(high / view.tile_m() - kRounding)};
}

}  // namespace

absl::StatusOr<Ground> Ground::under(glm::ivec2 first, glm::ivec2 end, const Projection& view) {
  if (absl::Status status = flat::GridPainter::check_size(first, end); !status.ok()) return status;
  if (!view.has_shifts()) return Ground(view, {first, end, view.tile_m(), kPlainArea});
  const glm::ivec2 size = end - first;
  if (view.kind() == Projection::Kind::kHexagonal && std::max(size.x, size.y) > kHexagonsASideMax) {
    return bad_level("the map is {} by {} hexagons, and the limit is {} a side. Resize it", size.x,
                     size.y, kHexagonsASideMax);
  }
  const auto [low, high] = squares_round(first, end, view);
  if (const absl::Status status = flat::GridPainter::check_size(low, high); !status.ok()) {
    return bad_level("along its slanting axes, {}", std::string(status.message()));
  }
  Ground ground(view, {low, high, view.tile_m(), kBlockedArea});
  ground.open_shifted_tiles(first, end);
  ground.is_changed_ = false;
  return ground;
}

void Ground::open_shifted_tiles(glm::ivec2 first, glm::ivec2 end) {
  // Hexagons are slow to paint, so one rectangle stands for all that are not near the edge.
  constexpr int kEdgeTiles = 4;
  const bool has_middle = view_.kind() == Projection::Kind::kHexagonal &&
                          std::min(end.x - first.x, end.y - first.y) > 2 * kEdgeTiles;
  for (int y = first.y; y < end.y; ++y) {
    const bool is_middle_row = has_middle && y >= first.y + kEdgeTiles && y < end.y - kEdgeTiles;
    for (int x = first.x; x < end.x; ++x) {
      if (is_middle_row && x == first.x + kEdgeTiles) x = end.x - kEdgeTiles;
      paint_tile({x, y}, {0, 0}, kPlainArea);
    }
  }
  if (!has_middle) return;
  const Affine& ground = view_.ground_of_screen();
  painter_.paint_inside(flat::corners_of(ground(view_.corner_px(first) + view_.tile_px()),
                                         ground(view_.corner_px(end - 1))),
                        kPlainArea);
}

void Ground::paint_tile(glm::ivec2 tile, glm::dvec2 offset_px, AreaId area) {
  is_changed_ = true;
  if (view_.kind() != Projection::Kind::kHexagonal && offset_px == glm::dvec2(0)) {
    painter_.paint_tile(view_.square_of(tile), area);
    return;
  }
  view_.find_outline(tile, offset_px, outline_);
  painter_.paint_inside(outline_, area);
}

void Ground::block_colliders(const Tile& tile, const Affine& ground_of_picture) {
  is_changed_ = true;
  for (const flat::Outline& collider : tile.colliders) {
    if (!painter_.has_work_left()) return;
    painter_.paint(ground_of_picture(collider), kBlockedArea);
  }
}

// A tile's picture starts at the bottom left of its place in the layer, and may be larger.
void Ground::block_picture(const Layer& layer, glm::ivec2 at, const TileUse& use) {
  const glm::dvec2 size = use.set->fits_grid ? view_.tile_px() : use.tile->size_px;
  const bool is_large = size.x >= 2 * view_.tile_px().x;
  if (use.tile->colliders.empty() && !is_large) return;
  const glm::dvec2 corner = view_.corner_px(at) + glm::dvec2(0, view_.tile_px().y - size.y);
  const Affine ground_of_box = view_.ground_of_screen() * moved_by(corner + layer.offset_px);
  const Affine screen = use.screen_of_picture(size, view_);
  if (!use.tile->colliders.empty()) {
    block_colliders(*use.tile, ground_of_box * screen);
    return;
  }
  const auto [low, high] = flat::box_of(screen(flat::rectangle({0, 0}, use.tile->size_px)).points);
  painter_.paint(ground_of_box(view_.footprint_px(low, high - low)), kBlockedArea);
}

void Ground::add_tiles(const Layer& layer, const std::vector<Painted>& blocks,
                       const Tilesets::Numbering& numbering) {
  const Tile unknown;
  for (const bool pass_blocks : kPassBlocks) {
    for_each_tile(blocks, [&](glm::ivec2 at, std::uint32_t number) {
      const TileUse use = Tilesets::find(numbering, number);
      const Tile& tile = use.tile != nullptr ? *use.tile : unknown;
      const Effect effect = effect_of(layer, tile.area, tile.is_solid, &tile);
      if (is_painted_in(pass_blocks, effect)) paint_tile(at, layer.offset_px, *effect.area);
      if (pass_blocks && effect.is_solid) block_picture(layer, at, use);
    });
  }
}

void Ground::add_objects(const Layer& layer, std::vector<MapObject>& objects, Areas& areas) {
  for (const bool pass_blocks : kPassBlocks) {
    for (MapObject& object : objects) {
      const Effect effect =
          effect_of(layer, flat::first_area_of({&object.place.class_name, 1}, areas),
                    flat::solidity_of(object.place.properties), object.tile);
      object.place.is_solid = effect.is_solid || effect.area == kBlockedArea;
      if (is_painted_in(pass_blocks, effect)) {
        is_changed_ = true;
        painter_.paint(object.outline, *effect.area);
      }
      if (pass_blocks && effect.is_solid && object.tile != nullptr) {
        block_colliders(*object.tile, object.ground_of_picture);
      }
    }
  }
}

}  // namespace townsfolk::nav::tiled
