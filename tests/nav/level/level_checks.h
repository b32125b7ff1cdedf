#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string_view>

#include "server/nav/level/grid.h"
#include "server/nav/route/router.h"

namespace townsfolk::nav::checks {

// `.` is open.
Grid draw_grid(std::initializer_list<std::string_view> rows);
// Open ground strewn with boxes, discs and single cells.
Grid strewn_grid(int side, std::uint64_t seed);

// Convex polygons, wound to the left, whose neighbours share each edge end to end.
testing::AssertionResult is_sound(const Mesh& mesh);
// Whether a square body that moves from a to b touches no blocked cell. It tests the cells, and not
// the mesh.
bool is_clear(const Grid& grid, float cell_m, float radius_m, glm::vec2 a, glm::vec2 b);
// Each leg that is not a link can be walked straight, and the length is their sum.
testing::AssertionResult is_walkable(const Mesh& mesh, const Route& route);
testing::AssertionResult fails_with(const absl::Status& status, std::string_view words);

// The route between the ground nearest to two points.
template <typename Point>
Route route_between(const Mesh& mesh, Point from, Point to) {
  return Router(mesh).find(mesh.nearest(from, 1).value(), mesh.nearest(to, 1).value());
}

inline LevelOptions uncached() { return {.cache_folder = {}}; }
// Writes a file with these bytes, and loads it.
absl::StatusOr<Level> load_bytes(std::string_view bytes, const LevelOptions& options = uncached());
bool has_ground(const Mesh& mesh, float x, float z);

}  // namespace townsfolk::nav::checks
