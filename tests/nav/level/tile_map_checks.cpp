#include "tests/nav/level/tile_map_checks.h"

#include <fmt/core.h>

#include <glm/common.hpp>

namespace townsfolk::nav::checks {

std::string drawn(const TileMap& map) {
  std::string text;
  for (std::size_t at = 0; at < map.grid.open.size(); ++at) {
    if (at > 0 && at % map.grid.columns == 0) text += ' ';
    const float cost = map.grid.area_costs.at(map.grid.open[at]);
    if (cost == kBlockedCost) {
      text += '#';
    } else {
      text += cost == 1 ? "." : fmt::format("{:g}", cost);
    }
  }
  return text;
}

bool is_open_at(const TileMap& map, glm::vec2 point) {
  const glm::ivec2 cell = glm::ivec2(glm::floor(point / map.cell_m)) - map.grid.origin;
  return map.grid.is_open(cell.x, cell.y);
}

std::string tiled_text(glm::ivec2 size, std::string_view content, std::string_view attributes) {
  return fmt::format(R"(<map width="{}" height="{}" {}>{}</map>)", size.x, size.y, attributes,
                     content);
}

std::string tiled_layer(std::string_view name, glm::ivec2 size, std::string_view tiles,
                        std::string_view attributes) {
  return fmt::format(
      R"(<layer name="{}" width="{}" height="{}" {}><data encoding="csv">{}</data></layer>)", name,
      size.x, size.y, attributes, tiles);
}

std::string tiles_text(glm::ivec2 size, const std::function<int(int, int)>& tile_at) {
  std::string text;
  for (int at = 0; at < size.x * size.y; ++at) {
    text += fmt::format("{}{}", at == 0 ? "" : ",", tile_at(at % size.x, at / size.x));
  }
  return text;
}

}  // namespace townsfolk::nav::checks
