// Paints the chosen levels of an LDtk project on one grid.
#include <glm/common.hpp>
#include <ranges>

#include "server/nav/level/formats/flat/names.h"
#include "server/nav/level/formats/ldtk/layer_rules.h"
#include "server/nav/level/formats/ldtk/side_view.h"
#include "server/nav/level/formats/text.h"

namespace townsfolk::nav {
namespace ldtk {
namespace {

constexpr std::int64_t kIntGridCellsMax = std::int64_t{1} << 28;

std::optional<double> grid_size_in(const Json& object, const char* key) {
  const auto size = pair_in(object, key, key);
  return size && size->x >= 1 ? std::optional(size->x) : std::nullopt;
}

// The pixels that `cell` metres stand for: the project's default grid, unless IntGrid layers exist
// and none has that size.
std::optional<double> tile_px_of(const Json& project) {
  const std::optional<double> usual = grid_size_in(project, "defaultGridSize");
  std::optional<double> first;
  for (const Json& layer : list_in(member(project, "defs"), "layers")) {
    if (member(layer, "__type") != "IntGrid") continue;
    const std::optional<double> size = grid_size_in(layer, "gridSize");
    if (usual && size == usual) return usual;
    if (!first) first = size;
  }
  return first ? first : usual;
}

absl::StatusOr<flat::GridPainter> grid_round(const std::vector<PlacedLevel>& levels, double tile_px,
                                             double tile_m) {
  std::vector<glm::dvec2> corners;
  for (const PlacedLevel& level : levels) {
    corners.insert(corners.end(), {level.corner_px, level.corner_px + level.size_px});
  }
  const auto [low, high] = flat::box_of(corners);
  const glm::dvec2 first = glm::floor(low / tile_px);
  const glm::dvec2 end = glm::ceil(high / tile_px);
  if (const absl::Status status = flat::GridPainter::check_size(first, end); !status.ok()) {
    return bad_level("{}, or set `level`", std::string(status.message()));
  }
  return flat::GridPainter(first, end, glm::dvec2(tile_m), kBlockedArea);
}

// The order of painting. If empty cells have a cost, the first pass makes all others plain again.
enum class Pass { kPlainGround, kOtherLayers, kWalls };

class LevelReader {
 public:
  LevelReader(const LayerRules& rules, Areas& areas, flat::GridPainter& painter,
              double metres_per_px, std::vector<std::string>& warnings)
      : rules_(rules),
        areas_(areas),
        painter_(painter),
        metres_per_px_(metres_per_px),
        facings_(warnings) {}

  absl::Status read(const PlacedLevel& level, const Json& content) {
    low_m_ = level.corner_px * metres_per_px_;
    high_m_ = (level.corner_px + level.size_px) * metres_per_px_;
    paint_box(low_m_, high_m_, rules_.empty_area);
    for (const Pass pass : {Pass::kPlainGround, Pass::kOtherLayers, Pass::kWalls}) {
      if (pass == Pass::kPlainGround && rules_.empty_area == kPlainArea) continue;
      // The first layer is the top one.
      for (const Json& layer : std::views::reverse(list_in(content, "layerInstances"))) {
        const std::string name = text_of(member(layer, "__identifier"));
        const auto rule = rules_.by_name.find(name);
        const absl::Status status = rule == rules_.by_name.end()
                                        ? damaged("defs.layers")
                                        : read_layer(layer, name, rule->second, pass);
        if (!status.ok()) return bad_level("layer '{}': {}", name, std::string(status.message()));
      }
    }
    return absl::OkStatus();
  }

  std::vector<Entity>& entities() { return entities_; }
  bool has_blocked() const { return has_blocked_; }

 private:
  // A level shows nothing beyond its edges.
  void paint_box(glm::dvec2 low, glm::dvec2 high, AreaId area) {
    low = glm::max(low, low_m_);
    high = glm::min(high, high_m_);
    if (low.x >= high.x || low.y >= high.y) return;
    has_blocked_ |= area == kBlockedArea;
    painter_.paint_inside(flat::corners_of(low, high), area);
  }

  absl::Status read_layer(const Json& layer, const std::string& name, const LayerRule& rule,
                          Pass pass) {
    const auto offset = pair_in(layer, "__pxTotalOffsetX", "__pxTotalOffsetY");
    const auto cell_px = grid_size_in(layer, "__gridSize");
    if (!offset) return damaged("__pxTotalOffsetX");
    if (!cell_px) return damaged("__gridSize");
    const LayerFrame frame{low_m_ + *offset * metres_per_px_, metres_per_px_, *cell_px};
    const Json& type = member(layer, "__type");
    if (pass == Pass::kPlainGround && type == "IntGrid")
      return read_values(layer, {.area = kPlainArea}, frame);
    if (pass != (rule.is_walls ? Pass::kWalls : Pass::kOtherLayers)) return absl::OkStatus();
    if (type == "IntGrid") return read_values(layer, rule, frame);
    if (type == "Entities") return read_entities(layer, name, rule, frame);
    if (type != "Tiles" && type != "AutoLayer") return damaged("__type");
    if (!rule.area) return absl::OkStatus();
    for (const Json& tile : list_in(layer, type == "Tiles" ? "gridTiles" : "autoLayerTiles")) {
      const auto corner = pair_in(tile, "px");
      if (!corner) return damaged("px");
      paint_box(frame.ground_of(*corner), frame.ground_of(*corner + *cell_px), *rule.area);
    }
    return absl::OkStatus();
  }

  absl::Status read_values(const Json& layer, const LayerRule& rule, const LayerFrame& frame) {
    const Json::array_t& cells = list_in(layer, "intGridCsv");
    const glm::ivec2 size = pair_in(layer, "__cWid", "__cHei").value_or(glm::dvec2(0));
    const auto is_whole = [](const Json& cell) {
      return cell.is_number_integer() ||
             to_number<std::int32_t>(cell.is_number() ? text_of(cell) : "");
    };
    if (size.x < 1 || std::int64_t{size.x} * size.y != std::ssize(cells) ||
        !std::ranges::all_of(cells, is_whole)) {
      return damaged("intGridCsv");
    }
    cells_left_ -= std::ssize(cells);
    if (cells_left_ < 0) return bad_level("the levels hold too many cells in all. Set `level`");
    for (int row = 0; row < size.y; ++row) {
      const std::span<const Json> values(&cells[static_cast<std::size_t>(row) * size.x], size.x);
      for (int start = 0, end = 0; start < size.x; start = end) {
        while (end < size.x && values[end] == values[start]) ++end;
        const std::optional<AreaId> area = rule.area_of(values[start].get<std::int64_t>());
        if (!area) continue;
        paint_box(frame.ground_of(glm::dvec2(start, row) * frame.cell_px),
                  frame.ground_of(glm::dvec2(end, row + 1) * frame.cell_px), *area);
      }
    }
    return absl::OkStatus();
  }

  absl::Status read_entities(const Json& layer, const std::string& name, const LayerRule& rule,
                             const LayerFrame& frame) {
    for (const Json& instance : list_in(layer, "entityInstances")) {
      absl::StatusOr<Entity> entity = read_entity(instance, frame);
      if (++entity_count_ > flat::kObjectsMax) {
        entity = bad_level("a map may have {} entities. Set `level`", flat::kObjectsMax);
      }
      if (!entity.ok()) {
        return bad_level("entity '{}': {}", text_of(member(instance, "__identifier")),
                         std::string(entity.status().message()));
      }
      std::optional<AreaId> area = areas_.find(entity->place.class_name);
      if (!area) area = entity->is_solid ? kBlockedArea : rule.area;
      if (area) paint_box(entity->low, entity->high, *area);
      if (rule.is_walls) continue;
      entity->place.id = entity_count_;
      entity->place.layer = name;
      facings_.read(entity->place);
      entities_.push_back(*std::move(entity));
    }
    return absl::OkStatus();
  }

  const LayerRules& rules_;
  Areas& areas_;
  flat::GridPainter& painter_;
  double metres_per_px_;
  flat::FacingReader facings_;
  std::vector<Entity> entities_;
  // The corners of the level that is being read.
  glm::dvec2 low_m_{0, 0};
  glm::dvec2 high_m_{0, 0};
  std::uint32_t entity_count_ = 0;
  std::int64_t cells_left_ = kIntGridCellsMax;
  bool has_blocked_ = false;
};

absl::Status read_levels(const std::vector<PlacedLevel>& levels,
                         const std::filesystem::path& folder, LevelReader& reader) {
  for (const PlacedLevel& level : levels) {
    Json storage;
    const absl::StatusOr<const Json*> content = load_content(level, folder, storage);
    const absl::Status status = content.ok() ? reader.read(level, **content) : content.status();
    if (!status.ok()) return bad_level("level '{}': {}", level.name, std::string(status.message()));
  }
  return absl::OkStatus();
}

absl::StatusOr<TileMap> read_project(const Json& project, const std::filesystem::path& folder,
                                     const LevelOptions& options) {
  const Json& definitions = member(project, "defs");
  const std::optional<double> tile_px = tile_px_of(project);
  if (!definitions.is_object()) return damaged("defs");
  if (!tile_px) return damaged("defaultGridSize");
  TileMap map;
  const auto levels = choose_levels(project, options.part, map.warnings);
  if (!levels.ok()) return levels.status();
  Areas areas(options.costs);
  const auto rules = read_layer_rules(definitions, options.layer, areas, map.warnings);
  if (!rules.ok()) return rules.status();
  for (const Json& entity : list_in(definitions, "entities")) {
    areas.find(text_of(member(entity, "identifier")));
  }
  absl::StatusOr<flat::GridPainter> painter = grid_round(*levels, *tile_px, options.cell_m);
  if (!painter.ok()) return painter.status();
  LevelReader reader(*rules, areas, *painter, options.cell_m / *tile_px, map.warnings);
  absl::Status status = read_levels(*levels, folder, reader);
  if (status.ok()) status = areas.check_all_used("IntGrid value, layer or entity");
  if (!status.ok()) return status;

  if (!reader.has_blocked() && options.layer.empty() && options.costs.empty()) {
    map.warnings.emplace_back(
        "nothing blocks, so the levels are wholly open. Set `layer` to the layer of the walls");
  }
  const auto sign = sign_of_side_view(definitions, reader.entities(), *painter, options.cell_m);
  if (sign && options.layer.empty()) {
    map.warnings.push_back(fmt::format(
        "the project may be drawn from the side, because {}. It is read as seen from above, so "
        "people would walk in its air. If it is drawn from above, set `layer` to say so",
        *sign));
  }
  for (Entity& entity : reader.entities()) map.objects.push_back(std::move(entity.place));
  if (status = painter->finish(areas, map); !status.ok()) return status;
  return map;
}

}  // namespace
}  // namespace ldtk

bool is_ldtk(std::string_view text) {
  const auto has = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
  return !has("\"tilewidth\"") &&
         (has("\"LDtk Project JSON\"") || has("\"jsonVersion\"") || has("\"layerInstances\""));
}

absl::StatusOr<TileMap> parse_ldtk(std::string_view text, const std::filesystem::path& folder,
                                   const LevelOptions& options) {
  const absl::StatusOr<flat::Json> root = flat::parse_json(text, "LDtk");
  if (!root.ok()) return root.status();
  if (!root->contains("layerInstances")) return ldtk::read_project(*root, folder, options);
  return bad_level(
      "this is one level of an LDtk project, and only the project says what its values mean. Give "
      "the .ldtk file, and set `level` to '{}'",
      flat::text_of(flat::member(*root, "identifier")));
}

}  // namespace townsfolk::nav
