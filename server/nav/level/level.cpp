#include "server/nav/level/level.h"

#include <fstream>
#include <sstream>

#include "server/nav/level/formats/text.h"
#include "server/nav/level/grid.h"

namespace townsfolk::nav {

std::filesystem::path default_cache_folder() { return {}; }

absl::StatusOr<Level> load_level(const std::filesystem::path& file, const LevelOptions& options) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) return bad_level("{}: cannot be opened", file.string());
  std::ostringstream text;
  text << stream.rdbuf();
  const absl::StatusOr<Grid> grid = parse_grid_map(text.str());
  if (!grid.ok()) return grid.status();
  absl::StatusOr<Mesh> mesh =
      bake_grid(*grid, glm::vec2(options.cell_m), options.radius_m, options.progress);
  if (!mesh.ok()) return mesh.status();
  return Level{*std::move(mesh)};
}

}  // namespace townsfolk::nav
