#pragma once

#include <functional>
#include <string>

#include "server/nav/level/formats/formats.h"
#include "tests/nav/level/level_checks.h"

namespace townsfolk::nav::checks {

// The grid's rows with spaces between them: `#` is blocked, `.` is plain, and a digit is a cost.
std::string drawn(const TileMap& map);
bool is_open_at(const TileMap& map, glm::vec2 point);

inline constexpr std::string_view kSquareTiles = R"(tilewidth="16" tileheight="16")";

std::string tiled_text(glm::ivec2 size, std::string_view content,
                       std::string_view attributes = kSquareTiles);
std::string tiled_layer(std::string_view name, glm::ivec2 size, std::string_view tiles,
                        std::string_view attributes = "");
// The numbers of a layer's tiles, with commas between them.
std::string tiles_text(glm::ivec2 size, const std::function<int(int, int)>& tile_at);

}  // namespace townsfolk::nav::checks
