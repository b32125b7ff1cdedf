#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <glm/common.hpp>
#include <limits>

#include "server/nav/level/formats/formats.h"
#include "server/nav/level/formats/text.h"
#include "server/nav/level/formats/tiled/tiled.h"

namespace townsfolk::nav {
namespace tiled {

std::string Layer::full_name() const { return absl::StrJoin(path, "/"); }

namespace {

constexpr std::int64_t kDecodedCellsMax = std::int64_t{1} << 28;
constexpr std::int64_t kDrawnCellsMax = std::int64_t{1} << 32;
// Drawn shapes do not follow the tiles, so a map that they block uses finer cells.
constexpr int kCellsPerTileForShapes = 4;
// The usual names of blocking layers, in order of preference. A "Walls" layer is often only a
// picture, so it is the second choice.
constexpr std::array<std::string_view, 2> kUsualBlockingNames{
    "collision collisions collider colliders blocked blocking obstacle obstacles solid",
    "wall walls"};

absl::Status list_layers(const Layer& group, std::vector<Layer>& layers) {
  if (group.path.size() > kGroupDepthMax) {
    return bad_level("groups are nested more than {} deep. Flatten them", kGroupDepthMax);
  }
  for (const pugi::xml_node node : group.node.children()) {
    const std::string_view kind = node.name();
    if (kind != "group" && kind != "layer" && kind != "objectgroup") continue;
    Layer layer{node, group.path, group.offset_px};
    layer.path.emplace_back(node.attribute("name").value());
    layer.offset_px +=
        glm::vec2(node.attribute("offsetx").as_float(), node.attribute("offsety").as_float());
    if (!(std::abs(layer.offset_px.x) + std::abs(layer.offset_px.y) < 1e7F)) {
      return bad_level("layer '{}' has an offset far off the map. Reset it", layer.full_name());
    }
    if (kind != "group") {
      layers.push_back(std::move(layer));
    } else if (absl::Status status = list_layers(layer, layers); !status.ok()) {
      return status;
    }
  }
  return absl::OkStatus();
}

std::string folded(std::string_view name) {
  return absl::AsciiStrToLower(std::string(trimmed(name)));
}

// Whether `name` is the layer's name or one of its groups', alone or as a path from the top.
bool matches_name(const Layer& layer, std::string_view name) {
  std::string from_top;
  for (const std::string& part : layer.path) {
    from_top += (from_top.empty() ? "" : "/") + folded(part);
    if (folded(part) == name || from_top == name) return true;
  }
  return false;
}

std::string layer_names(std::span<const Layer> layers) {
  constexpr std::size_t kListedMax = 30;
  std::vector<std::string> names;
  for (const Layer& layer : layers.first(std::min(layers.size(), kListedMax))) {
    names.push_back(fmt::format("'{}'", layer.full_name()));
  }
  if (layers.size() > kListedMax) names.emplace_back("and more");
  return names.empty() ? "none" : absl::StrJoin(names, ", ");
}

// Moves the blocking layers to the front, and returns their number.
std::size_t choose_blocking(std::vector<Layer>& layers, const std::string& named) {
  const auto bring_forward = [&](auto&& blocks) {
    return std::stable_partition(layers.begin(), layers.end(), blocks) - layers.begin();
  };
  if (!named.empty()) {
    return bring_forward([&](const Layer& layer) { return matches_name(layer, folded(named)); });
  }
  for (const std::string_view usual : kUsualBlockingNames) {
    const std::size_t count = bring_forward([&](const Layer& layer) {
      for (std::string_view names = usual; !names.empty();) {
        if (matches_name(layer, take_word(names))) return true;
      }
      return false;
    });
    if (count > 0) return count;
  }
  return 0;
}

class MapReader {
 public:
  MapReader(pugi::xml_node map, const std::filesystem::path& folder, float cell_m)
      : map_(map),
        is_isometric_(std::string_view(map.attribute("orientation").value()) == "isometric"),
        // An isometric map measures both of its axes in tile heights.
        tile_px_(std::max(map.attribute(is_isometric_ ? "tileheight" : "tilewidth").as_int(), 1),
                 std::max(map.attribute("tileheight").as_int(), 1)),
        tile_m_(cell_m, cell_m * tile_px_.y / tile_px_.x),
        objects_(folder, tile_m_ / tile_px_, is_isometric_) {}

  absl::Status read(std::span<const Layer> layers, std::size_t blocking_count, TiledMap& out) {
    const std::span<const Layer> blocking = layers.first(blocking_count);
    if (absl::Status status = measure(layers); !status.ok()) return status;
    const glm::ivec2 tiles = end_ - first_;
    if (!std::ranges::all_of(blocking, &Layer::has_tiles)) {
      const int room = std::min(kGridSideMax / std::max(tiles.x, tiles.y),
                                static_cast<int>(std::min(tile_m_.x, tile_m_.y) / kCellMinM));
      fineness_ = std::clamp(room, 1, kCellsPerTileForShapes);
    }
    out.cell_m = tile_m_ / static_cast<float>(fineness_);
    out.grid = {
        .columns = tiles.x * fineness_, .rows = tiles.y * fineness_, .origin = first_ * fineness_};
    out.grid.open.assign(static_cast<std::size_t>(out.grid.columns) * out.grid.rows, 1);
    for (std::size_t at = 0; at < layers.size(); ++at) {
      const Layer& layer = layers[at];
      const absl::Status status = at >= blocking_count ? objects_.read(layer, out.objects)
                                  : layer.has_tiles()  ? block_tiles(layer, out.grid)
                                                       : block_shapes(layer, out);
      if (!status.ok()) return status;
    }
    return absl::OkStatus();
  }

 private:
  template <typename Visit>
  absl::Status for_each_tile(const Layer& layer, Visit&& visit) {
    const absl::StatusOr<std::vector<Painted>> blocks = decode_tiles(layer, cells_left_);
    if (!blocks.ok()) return blocks.status();
    const glm::ivec2 shift = glm::round(layer.offset_px / tile_px_);
    for (const Painted& block : *blocks) {
      for (int at = 0; at < block.size.x * block.size.y; ++at) {
        if (block.cells[at]) {
          visit(block.origin + shift + glm::ivec2(at % block.size.x, at / block.size.x));
        }
      }
    }
    return absl::OkStatus();
  }

  // An infinite map reaches as far as anything is painted.
  absl::Status measure(std::span<const Layer> layers) {
    end_ = {map_.attribute("width").as_int(), map_.attribute("height").as_int()};
    bool any = false;
    for (const Layer& layer : layers) {
      if (!layer.has_tiles() || !map_.attribute("infinite").as_bool()) continue;
      const absl::Status status = for_each_tile(layer, [&](glm::ivec2 tile) {
        first_ = any ? glm::min(first_, tile) : tile;
        end_ = any ? glm::max(end_, tile + 1) : tile + 1;
        any = true;
      });
      if (!status.ok()) return status;
    }
    const glm::ivec2 tiles = end_ - first_;
    if (std::min(tiles.x, tiles.y) >= 1 && std::max(tiles.x, tiles.y) <= kGridSideMax) {
      return absl::OkStatus();
    }
    return bad_level("the map is {} by {} tiles, and each side must be from 1 to {}. Resize it",
                     tiles.x, tiles.y, kGridSideMax);
  }

  absl::Status block_tiles(const Layer& layer, Grid& grid) {
    return for_each_tile(layer, [&](glm::ivec2 tile) {
      const glm::ivec2 cell = (tile - first_) * fineness_;
      for (int row = cell.y; row < cell.y + fineness_; ++row) {
        for (int column = cell.x; column < cell.x + fineness_; ++column) {
          if (grid.is_open(column, row)) grid.open[row * grid.columns + column] = 0;
        }
      }
    });
  }

  absl::Status block_shapes(const Layer& layer, TiledMap& out) {
    std::vector<LevelObject> shapes;
    if (absl::Status status = objects_.read(layer, shapes); !status.ok()) return status;
    for (const LevelObject& shape : shapes) {
      drawn_cells_ += block_cells_under(shape, out.cell_m, out.grid);
      if (drawn_cells_ > kDrawnCellsMax) {
        return bad_level("layer '{}' covers the map too many times over. Merge its shapes",
                         layer.full_name());
      }
    }
    return absl::OkStatus();
  }

  pugi::xml_node map_;
  bool is_isometric_;
  glm::vec2 tile_px_;
  glm::vec2 tile_m_;
  ObjectReader objects_;
  glm::ivec2 first_{0, 0};
  glm::ivec2 end_{0, 0};
  int fineness_ = 1;
  std::int64_t cells_left_ = kDecodedCellsMax;
  std::int64_t drawn_cells_ = 0;
};

absl::Status check_is_map(const pugi::xml_document& document) {
  if (document.child("tileset")) {
    return bad_level("this is a Tiled tileset. Give the map that uses it");
  }
  const pugi::xml_node map = document.child("map");
  if (!map.attribute("tilewidth")) {
    return bad_level("this is XML or JSON, but not a Tiled map. Give a map that Tiled saved");
  }
  const std::string_view orientation = map.attribute("orientation").as_string("orthogonal");
  if (orientation == "orthogonal" || orientation == "isometric") return absl::OkStatus();
  return bad_level("{} maps are not supported. Use an orthogonal or isometric map", orientation);
}

}  // namespace
}  // namespace tiled

absl::StatusOr<TiledMap> parse_tiled(std::string_view text, const std::filesystem::path& folder,
                                     const LevelOptions& options) {
  pugi::xml_document document;
  std::vector<tiled::Layer> layers;
  absl::Status status = tiled::load_document(text, document);
  if (status.ok()) status = tiled::check_is_map(document);
  if (status.ok()) status = tiled::list_layers({document.child("map")}, layers);
  if (!status.ok()) return status;

  TiledMap map;
  const std::size_t blocking_count = tiled::choose_blocking(layers, options.layer);
  if (blocking_count == 0 && !options.layer.empty()) {
    return bad_level("there is no layer '{}'. Its layers are: {}", options.layer,
                     tiled::layer_names(layers));
  }
  if (blocking_count == 0) {
    map.warnings.push_back(
        fmt::format("no layer blocks, so the whole map is open. Set `layer` to one of: {}",
                    tiled::layer_names(layers)));
  }
  status = tiled::MapReader(document.child("map"), folder, options.cell_m)
               .read(layers, blocking_count, map);
  if (!status.ok()) return status;
  return map;
}

}  // namespace townsfolk::nav
