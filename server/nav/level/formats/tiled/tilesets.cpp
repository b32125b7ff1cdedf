#include "server/nav/level/formats/tiled/tilesets.h"

#include <glm/common.hpp>

#include "server/nav/level/formats/text.h"

namespace townsfolk::nav::tiled {
namespace {

constexpr std::size_t kColliderPointsMax = 4'000'000;
constexpr std::size_t kTilesetWarningsMax = 30;

constexpr std::uint32_t kFlipsX = 0x8000'0000;
constexpr std::uint32_t kFlipsY = 0x4000'0000;
// On a hexagonal map, this turns the tile by 60 degrees.
constexpr std::uint32_t kSwapsAxes = 0x2000'0000;
constexpr std::uint32_t kTurns120 = 0x1000'0000;

std::optional<glm::dvec2> anchor_of(std::string_view alignment) {
  constexpr std::array<std::string_view, 9> kAlignments{"topleft",    "top",    "topright",
                                                        "left",       "center", "right",
                                                        "bottomleft", "bottom", "bottomright"};
  const auto* const found = std::ranges::find(kAlignments, alignment);
  if (found == kAlignments.end()) return std::nullopt;
  const std::div_t place = std::div(static_cast<int>(found - kAlignments.begin()), 3);
  return glm::dvec2(place.rem, place.quot) / 2.0;
}

std::optional<glm::dvec2> size_in(pugi::xml_node node, const char* width, const char* height) {
  const glm::ivec2 size(node.attribute(width).as_int(), node.attribute(height).as_int());
  if (size.x > 0 && size.y > 0) return size;
  return std::nullopt;
}

// A tile with a picture of its own may use only a part of it.
std::optional<glm::dvec2> picture_size_of(pugi::xml_node tile) {
  if (const auto part = size_in(tile, "width", "height")) return part;
  if (const auto whole = size_in(tile.child("image"), "width", "height")) return whole;
  return size_in(tile, "imagewidth", "imageheight");
}

// A tileset with an isometric grid states collision shapes on a diamond at the picture's bottom.
Affine picture_of_collider(pugi::xml_node grid, glm::dvec2 picture_px) {
  if (std::string_view(grid.attribute("orientation").value()) != "isometric") return {};
  const glm::dvec2 grid_px = size_in(grid, "width", "height").value_or(picture_px);
  return moved_by({grid_px.x / 2, picture_px.y - grid_px.y}) * isometric_view(grid_px);
}

}  // namespace

Affine TileUse::screen_of_picture(glm::dvec2 box_px, const Projection& view) const {
  glm::dvec2 scale = box_px / tile->size_px;
  if (set->keeps_aspect) scale = glm::dvec2(std::min(scale.x, scale.y));
  const auto has = [&](std::uint32_t flag) { return (number & flag) != 0; };
  glm::dvec2 centre = box_px / 2.0 + set->offset_px * scale;
  Affine flip = scaled_by({has(kFlipsX) ? -1 : 1, has(kFlipsY) ? -1 : 1});
  if (view.kind() == Projection::Kind::kHexagonal) {
    flip = turned_by((has(kSwapsAxes) ? 60 : 0) + (has(kTurns120) ? 120 : 0)) * flip;
  } else if (has(kSwapsAxes)) {
    flip = flip * Affine{{0, 1, 1, 0}};
    // The picture's bottom left corner stays where it is.
    centre += (box_px.y - box_px.x) / 2;
  }
  return moved_by(centre) * flip * scaled_by(scale) * moved_by(-tile->size_px / 2.0);
}

absl::Status Tilesets::read_colliders(const std::filesystem::path& folder, pugi::xml_node grid,
                                      Tile& tile) {
  const auto is_near = [](glm::dvec2 point) {
    return std::abs(point.x) + std::abs(point.y) < kPixelsMax;
  };
  for (const pugi::xml_node node : tile.node.child("objectgroup").children("object")) {
    const absl::StatusOr<ObjectSource> source = ObjectSource::of(node, folder, files_);
    if (!source.ok()) return source.status();
    if (!flat::solidity_of(properties_of({source->inherited, node})).value_or(true)) continue;
    flat::Outline outline = source->outline_px(picture_of_collider(grid, tile.size_px));
    if (outline.shape == LevelObject::Shape::kPoint) continue;
    point_count_ += outline.points.size();
    if (outline.points.size() > flat::kObjectPointsMax || point_count_ > kColliderPointsMax) {
      return bad_level("a collision shape may have {} points, and all of them {}. Simplify them",
                       flat::kObjectPointsMax, kColliderPointsMax);
    }
    if (!std::ranges::all_of(outline.points, is_near)) {
      return bad_level("a collision shape is damaged, or far off the tile. Draw it again");
    }
    tile.colliders.push_back(std::move(outline));
  }
  return absl::OkStatus();
}

absl::StatusOr<Tileset> Tilesets::read(pugi::xml_node node, const std::filesystem::path& folder) {
  const auto text = [&](const char* name) {
    return std::string_view(node.attribute(name).value());
  };
  const pugi::xml_node offset = node.child("tileoffset");
  const pugi::xml_node grid = node.child("grid");
  Tileset set{.offset_px = {offset.attribute("x").as_int(), offset.attribute("y").as_int()},
              .anchor = anchor_of(text("objectalignment")),
              .fits_grid = text("tilerendersize") == "grid",
              .keeps_aspect = text("fillmode") == "preserve-aspect-fit"};
  set.plain_tile.size_px = size_in(node, "tilewidth", "tileheight").value_or(glm::dvec2(1));
  for (const pugi::xml_node entry : node.children("tile")) {
    const std::uint32_t id = entry.attribute("id").as_uint();
    Tile tile{.node = entry,
              .size_px = picture_size_of(entry).value_or(set.plain_tile.size_px),
              .is_solid = flat::solidity_of(properties_of({entry})),
              .area = flat::first_area_of(std::array{class_of(entry)}, areas_)};
    if (const absl::Status status = read_colliders(folder, grid, tile); !status.ok()) {
      return bad_level("tile {}: {}", id, std::string(status.message()));
    }
    change_ground_ |= tile.area || tile.is_solid.value_or(!tile.colliders.empty());
    set.tiles[id] = std::move(tile);
  }
  return set;
}

absl::StatusOr<const Tileset*> Tilesets::load(pugi::xml_node node, std::filesystem::path folder) {
  if (const std::string source = node.attribute("source").value(); !source.empty()) {
    // Tiled's own tiles for automapping are inside the program.
    if (source.starts_with(":/") || source.starts_with("qrc:")) return nullptr;
    const absl::StatusOr<pugi::xml_node> top = files_.load(folder / source, "tileset");
    if (!top.ok()) return top.status();
    node = *top;
    folder = (folder / source).parent_path();
  }
  const auto [set, is_new] = sets_.try_emplace(node);
  if (is_new) set->second = read(node, folder);
  if (!set->second.ok()) return set->second.status();
  return &*set->second;
}

const Tilesets::Numbering& Tilesets::of(pugi::xml_node owner, const std::filesystem::path& folder) {
  const auto [numbering, is_new] = numberings_.try_emplace(owner);
  if (!is_new) return numbering->second;
  for (const pugi::xml_node node : owner.children("tileset")) {
    const absl::StatusOr<const Tileset*> set = load(node, folder);
    numbering->second[node.attribute("firstgid").as_uint(1)] = set.value_or(nullptr);
    if (set.ok() || warnings_.size() >= kTilesetWarningsMax) continue;
    warnings_.push_back(
        fmt::format("the tileset '{}' is left out, with any solid tiles, collision shapes and "
                    "classes in it: {}",
                    node.attribute("source").as_string(node.attribute("name").value()),
                    std::string(set.status().message())));
    if (first_failure_.empty()) first_failure_ = warnings_.back();
  }
  return numbering->second;
}

TileUse Tilesets::find(const Numbering& numbering, std::uint32_t number) {
  const auto after = numbering.upper_bound(number & kTileNumberMask);
  if (after == numbering.begin() || std::prev(after)->second == nullptr) return {};
  const auto& [first, set] = *std::prev(after);
  const auto tile = set->tiles.find((number & kTileNumberMask) - first);
  return {set, tile == set->tiles.end() ? &set->plain_tile : &tile->second, number};
}

}  // namespace townsfolk::nav::tiled
