#include "server/nav/level/level.h"

#include "server/nav/level/bake_cache.h"
#include "server/nav/level/formats/formats.h"
#include "server/nav/level/formats/text.h"

namespace townsfolk::nav {
namespace {

absl::StatusOr<Level> bake_unless_cached(const CachedBake& cached,
                                         const std::function<absl::StatusOr<Mesh>()>& bake) {
  if (std::optional<MeshData> data = cached.load()) {
    return Level{.mesh = Mesh(*std::move(data)), .from_cache = true};
  }
  absl::StatusOr<Mesh> mesh = bake();
  if (!mesh.ok()) return mesh.status();
  cached.store(mesh->data());
  return Level{*std::move(mesh)};
}

// The cache key is the cells, so that moving an object or repainting a floor needs no new bake.
absl::StatusOr<Level> level_of_grid(const Grid& grid, glm::vec2 cell_m,
                                    const LevelOptions& options) {
  const CachedBake cached(
      options.cache_folder,
      {"grid", bytes_of(grid.open.data(), grid.open.size()), bytes_of(&grid.columns),
       bytes_of(grid.area_costs.data(), grid.area_costs.size()), bytes_of(&grid.origin),
       bytes_of(&cell_m), bytes_of(&options.radius_m)});
  return bake_unless_cached(
      cached, [&] { return bake_grid(grid, cell_m, options.radius_m, options.progress); });
}

absl::StatusOr<Level> load_grid_map(std::string_view text, const LevelOptions& options) {
  const absl::StatusOr<Grid> grid = parse_grid_map(text, options.costs);
  if (!grid.ok()) return grid.status();
  return level_of_grid(*grid, glm::vec2(options.cell_m), options);
}

absl::StatusOr<Level> load_obj(std::string_view text, const LevelOptions& options) {
  const CachedBake cached(options.cache_folder, {"obj", text, bytes_of(&options.radius_m)});
  return bake_unless_cached(cached, [&]() -> absl::StatusOr<Mesh> {
    const absl::StatusOr<Scene> scene = parse_obj(text);
    if (!scene.ok()) return scene.status();
    return bake_scene(*scene, options.radius_m, options.progress);
  });
}

absl::StatusOr<Level> load_tiled(std::string_view text, const std::filesystem::path& folder,
                                 const LevelOptions& options) {
  absl::StatusOr<TiledMap> map = parse_tiled(text, folder, options);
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
  if (*format == Format::kTiled) return load_tiled(*bytes, file.parent_path(), options);
  if (!options.layer.empty()) return bad_level("only a Tiled map has layers. Leave `layer` out");
  if (*format == Format::kGrid) return load_grid_map(*bytes, options);
  if (options.cell_m != 1)
    return bad_level("a mesh is in metres and has no cells. Leave `cell` out");
  if (*format == Format::kObj) return load_obj(*bytes, options);
  return parse_navmesh_set(*bytes, options.radius_m);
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
