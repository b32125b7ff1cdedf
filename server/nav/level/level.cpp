#include "server/nav/level/level.h"

#include "server/nav/level/bake_cache.h"
#include "server/nav/level/formats/formats.h"
#include "server/nav/level/formats/gltf/gltf.h"
#include "server/nav/level/formats/text.h"
#include "server/nav/level/scene_level.h"

namespace townsfolk::nav {
namespace {

// The cache key is the cells, so that moving an object or repainting a floor needs no new bake.
absl::StatusOr<Level> level_of_grid(const Grid& grid, glm::vec2 cell_m,
                                    const LevelOptions& options) {
  if (absl::Status status = check_no_scene_options(options.scene); !status.ok()) return status;
  const CachedBake cached(
      options.cache_folder,
      {"grid", bytes_of(grid.open.data(), grid.open.size()), bytes_of(&grid.columns),
       bytes_of(grid.area_costs.data(), grid.area_costs.size()), bytes_of(&grid.origin),
       bytes_of(&cell_m), bytes_of(&options.radius_m)});
  return cached.load_or_bake(
      [&] { return bake_grid(grid, cell_m, options.radius_m, options.progress); });
}

absl::StatusOr<Level> load_grid_map(std::string_view text, const LevelOptions& options) {
  const absl::StatusOr<Grid> grid = parse_grid_map(text, options.costs);
  if (!grid.ok()) return grid.status();
  return level_of_grid(*grid, glm::vec2(options.cell_m), options);
}

absl::StatusOr<Level> load_obj(std::string_view text, const LevelOptions& options) {
  absl::StatusOr<Scene> scene = parse_obj(text, options.costs);
  if (!scene.ok()) return scene.status();
  return level_of_scene(*std::move(scene), {}, options);
}

absl::StatusOr<Level> load_gltf(std::string_view bytes, const std::filesystem::path& folder,
                                const LevelOptions& options) {
  absl::StatusOr<GltfLevel> read = parse_gltf(bytes, folder, options);
  if (!read.ok()) return read.status();
  absl::StatusOr<Level> level =
      level_of_scene(std::move(read->scene), std::move(read->objects), options);
  if (level.ok()) std::ranges::move(read->warnings, std::back_inserter(level->warnings));
  return level;
}

absl::StatusOr<Level> level_of_tiles(absl::StatusOr<TileMap> map, const LevelOptions& options) {
  if (!map.ok()) return map.status();
  absl::StatusOr<Level> level = level_of_grid(map->grid, map->cell_m, options);
  if (level.ok()) {
    level->objects = std::move(map->objects);
    level->warnings = std::move(map->warnings);
  }
  return level;
}

absl::StatusOr<Level> load_any_format(const std::filesystem::path& file,
                                      const LevelOptions& options) {
  if (absl::Status status = check_radius(options.radius_m); !status.ok()) return status;
  if (!(options.cell_m >= kCellMinM && options.cell_m <= kLevelExtentMaxM)) {
    return bad_level("`cell` must be from {} to {} m, not {}", kCellMinM, kLevelExtentMaxM,
                     options.cell_m);
  }
  if (options.costs.size() > kCostRulesMax) {
    return bad_level("`costs` has {} entries, and the limit is {}. Remove some",
                     options.costs.size(), kCostRulesMax);
  }
  const absl::StatusOr<std::string> bytes = read_level_file(file);
  if (!bytes.ok()) return bytes.status();
  const absl::StatusOr<Format> format = recognise_format(*bytes);
  if (!format.ok()) return format.status();
  if (*format != Format::kGltf && (!options.ignore.empty() || !options.scene_name.empty())) {
    return bad_level("only a glTF level has nodes and scenes. Leave `ignore` and `scene` out");
  }
  if (*format == Format::kLdtk) {
    return level_of_tiles(parse_ldtk(*bytes, file.parent_path(), options), options);
  }
  if (options.part != ProjectPart()) {
    return bad_level("only an LDtk project has a `world`, a `level` or a `depth`. Leave them out");
  }
  if (*format == Format::kTiled) {
    return level_of_tiles(parse_tiled(*bytes, file.parent_path(), options), options);
  }
  if (!options.layer.empty())
    return bad_level("only a Tiled map or an LDtk project has layers. Leave `layer` out");
  if (*format == Format::kNavmeshSet) {
    // A set has units and axes, and is always finished.
    const SceneOptions& given = options.scene;
    absl::Status status = check_no_scene_options({.slope_degrees = given.slope_degrees,
                                                  .step_m = given.step_m,
                                                  .headroom_m = given.headroom_m});
    if (!status.ok()) return status;
  }
  if (*format == Format::kGrid) return load_grid_map(*bytes, options);
  if (options.cell_m != 1)
    return bad_level(
        "a mesh has no cells. Leave `cell` out, and set `scale` if it is not in metres");
  if (*format == Format::kObj) return load_obj(*bytes, options);
  if (*format == Format::kGltf) return load_gltf(*bytes, file.parent_path(), options);
  return parse_navmesh_set(*bytes, options);
}

}  // namespace

absl::Status check_radius(float radius_m) {
  if (radius_m >= 0 && radius_m <= kRadiusMaxM) return absl::OkStatus();
  return bad_level("a body's radius must be from 0 to {} m, not {}", kRadiusMaxM, radius_m);
}

absl::StatusOr<Level> load_level(const std::filesystem::path& file, const LevelOptions& options) {
  absl::StatusOr<Level> level = load_any_format(file, options);
  if (!level.ok()) return bad_level("{}: {}", file.string(), std::string(level.status().message()));
  for (std::string& warning : level->warnings) warning.insert(0, file.string() + ": ");
  return level;
}

}  // namespace townsfolk::nav
