#include <glm/common.hpp>

#include "base/file_scope.h"
#include "server/nav/level/formats/formats.h"
#include "server/nav/level/formats/text.h"
#include "server/nav/level/formats/tiled/ground.h"

namespace townsfolk::nav {
namespace tiled {
namespace {

constexpr std::int64_t kDecodedCellsMax = std::int64_t{1} << 28;

class MapReader {
 public:
  MapReader(pugi::xml_node map, const std::filesystem::path& folder, const Projection& view,
            Areas& areas)
      : map_(map),
        view_(view),
        areas_(areas),
        tilesets_(files_, areas, out_.warnings),
        numbering_(tilesets_.of(map, folder)),
        objects_(folder, view, files_, tilesets_, out_.warnings) {}

  absl::StatusOr<TileMap> read(const std::vector<Layer>& layers) && {
    absl::StatusOr<Ground> ground = measure(layers);
    if (!ground.ok()) return ground.status();
    for (const Layer& layer : layers) {
      absl::Status status =
          layer.has_tiles() ? read_tiles(layer, *ground) : read_objects(layer, *ground);
      if (!status.ok()) return status;
    }
    if (!ground->is_changed() && std::ranges::none_of(layers, &Layer::blocks)) {
      out_.warnings.insert(
          out_.warnings.begin(),
          fmt::format("no layer blocks, so the whole map is open. Set `layer` to one of: {}",
                      layer_names(layers)));
    }
    if (absl::Status status = check_costs(); !status.ok()) return status;
    if (absl::Status status = ground->painter().finish(areas_, out_); !status.ok()) return status;
    return std::move(out_);
  }

 private:
  // An infinite map reaches as far as anything is painted.
  absl::StatusOr<Ground> measure(const std::vector<Layer>& layers) {
    glm::ivec2 first(0);
    glm::ivec2 end(map_.attribute("width").as_int(), map_.attribute("height").as_int());
    bool any = false;
    std::int64_t cells_left = kDecodedCellsMax;
    for (const Layer& layer : layers) {
      if (!layer.has_tiles() || !map_.attribute("infinite").as_bool()) continue;
      const absl::StatusOr<std::vector<Painted>> blocks = decode_tiles(layer, cells_left);
      if (!blocks.ok()) return blocks.status();
      const glm::dvec2 offset_m = view_.ground_of_screen().linear * layer.offset_px;
      const glm::ivec2 shift =
          view_.has_shifts() ? glm::dvec2(0) : glm::round(offset_m / view_.tile_m());
      for_each_tile(*blocks, [&](glm::ivec2 tile, std::uint32_t /*number*/) {
        first = any ? glm::min(first, tile + shift) : tile + shift;
        end = any ? glm::max(end, tile + shift + 1) : tile + shift + 1;
        any = true;
      });
    }
    return Ground::under(first, end, view_);
  }

  absl::Status read_tiles(const Layer& layer, Ground& ground) {
    const bool is_needed = layer.blocks || layer.area;
    if (!is_needed && !tilesets_.change_ground()) return absl::OkStatus();
    const absl::StatusOr<std::vector<Painted>> blocks = decode_tiles(layer, cells_left_);
    if (blocks.ok()) ground.add_tiles(layer, *blocks, numbering_);
    // A save must open, even if the program that wrote it did not read this layer.
    return is_needed || !base::FileScope::reads_copies() ? blocks.status() : absl::OkStatus();
  }

  absl::Status read_objects(const Layer& layer, Ground& ground) {
    absl::StatusOr<std::vector<MapObject>> objects = objects_.read(layer);
    if (!objects.ok()) return objects.status();
    ground.add_objects(layer, *objects, areas_);
    if (layer.is_walls) return absl::OkStatus();
    for (MapObject& object : *objects) out_.objects.push_back(std::move(object.place));
    return absl::OkStatus();
  }

  // A class may be missing only because its tileset is.
  absl::Status check_costs() const {
    absl::Status status = areas_.check_all_used("layer or class");
    if (status.ok() || tilesets_.first_failure().empty()) return status;
    return bad_level("{}. Also, {}", std::string(status.message()), tilesets_.first_failure());
  }

  pugi::xml_node map_;
  const Projection& view_;
  Areas& areas_;
  TileMap out_;
  SideFiles files_;
  Tilesets tilesets_;
  const Tilesets::Numbering& numbering_;
  ObjectReader objects_;
  std::int64_t cells_left_ = kDecodedCellsMax;
};

absl::Status check_is_map(const pugi::xml_document& document) {
  if (document.child("tileset")) {
    return bad_level("this is a Tiled tileset. Give the map that uses it");
  }
  if (document.child("map").attribute("tilewidth")) return absl::OkStatus();
  return bad_level(
      "this is XML or JSON, but not a Tiled map or an LDtk project. Give the file that the editor "
      "saved");
}

}  // namespace
}  // namespace tiled

absl::StatusOr<TileMap> parse_tiled(std::string_view text, const std::filesystem::path& folder,
                                    const LevelOptions& options) {
  pugi::xml_document document;
  absl::Status status = tiled::load_document(text, document);
  if (status.ok()) status = tiled::check_is_map(document);
  if (!status.ok()) return status;
  const pugi::xml_node map = document.child("map");
  const absl::StatusOr<tiled::Projection> view = tiled::Projection::of(map, options.cell_m);
  if (!view.ok()) return view.status();
  Areas areas(options.costs);
  const auto layers = tiled::read_layers(map, options.layer, areas);
  if (!layers.ok()) return layers.status();
  return tiled::MapReader(map, folder, *view, areas).read(*layers);
}

}  // namespace townsfolk::nav
