#include "tests/nav/level/level_checks.h"

#include <glm/common.hpp>

#include "tests/support/files.h"

namespace townsfolk::nav::checks {
namespace {

bool has_edge_back(const Mesh& mesh, std::uint32_t polygon, const Edge& edge, glm::vec2 end) {
  const std::span<const Edge> others = mesh.edges(edge.neighbour);
  for (std::size_t at = 0; at < others.size(); ++at) {
    if (others[at].neighbour == polygon && others[at].start == end &&
        others[(at + 1) % others.size()].start == edge.start) {
      return true;
    }
  }
  return false;
}

bool segment_enters_box(glm::dvec2 a, glm::dvec2 b, glm::dvec2 low, glm::dvec2 high) {
  double enter = 0;
  double leave = 1;
  for (const int axis : {0, 1}) {
    const double span = b[axis] - a[axis];
    if (span == 0) {
      if (a[axis] <= low[axis] || a[axis] >= high[axis]) return false;
      continue;
    }
    const double at_low = (low[axis] - a[axis]) / span;
    const double at_high = (high[axis] - a[axis]) / span;
    enter = std::max(enter, std::min(at_low, at_high));
    leave = std::min(leave, std::max(at_low, at_high));
  }
  return enter < leave;
}

}  // namespace

Grid draw_grid(std::initializer_list<std::string_view> rows) {
  Grid grid{.columns = static_cast<int>(rows.begin()->size()),
            .rows = static_cast<int>(rows.size())};
  for (const std::string_view row : rows) {
    for (const char cell : row) grid.open.push_back(cell == '.');
  }
  return grid;
}

Grid strewn_grid(int side, std::uint64_t seed) {
  Random random(seed, 0, purpose("strewn grid"));
  Grid grid{side, side, std::vector<std::uint8_t>(static_cast<std::size_t>(side) * side, 1)};
  for (int shape = 0; shape < side * side / 70; ++shape) {
    const glm::ivec2 centre(random.below(side), random.below(side));
    const glm::ivec2 half(random.below(5), random.below(5));
    const bool is_disc = random.below(2) == 0;
    for (int z = std::max(centre.y - half.y, 0); z <= std::min(centre.y + half.y, side - 1); ++z) {
      for (int x = std::max(centre.x - half.x, 0); x <= std::min(centre.x + half.x, side - 1);
           ++x) {
        const glm::vec2 offset = glm::vec2(x - centre.x, z - centre.y) / (glm::vec2(half) + 0.5F);
        if (!is_disc || xz_dot(offset, offset) < 1) grid.open[z * side + x] = 0;
      }
    }
  }
  return grid;
}

testing::AssertionResult is_sound(const Mesh& mesh) {
  for (std::uint32_t polygon = 0; polygon < mesh.polygon_count(); ++polygon) {
    const std::span<const Edge> sides = mesh.edges(polygon);
    float area = 0;
    for (std::size_t at = 0; at < sides.size(); ++at) {
      const glm::vec2 start = sides[at].start;
      const glm::vec2 end = sides[(at + 1) % sides.size()].start;
      const glm::vec2 onward = sides[(at + 2) % sides.size()].start;
      area += xz_cross(start - sides[0].start, end - sides[0].start);
      if (start == end ||
          xz_cross(end - start, onward - end) < -1e-3F * xz_length(onward - start)) {
        return testing::AssertionFailure() << "polygon " << polygon << " is not convex";
      }
      if (!sides[at].is_wall() && !has_edge_back(mesh, polygon, sides[at], end)) {
        return testing::AssertionFailure() << "polygon " << polygon << " has a one-sided portal";
      }
    }
    if (area <= 0) return testing::AssertionFailure() << "polygon " << polygon << " is empty";
  }
  return testing::AssertionSuccess();
}

bool is_clear(const Grid& grid, float cell_m, float radius_m, glm::vec2 a, glm::vec2 b) {
  const double reach_m = radius_m - 0.005;
  const int pieces = static_cast<int>(xz_length(b - a) / (8 * cell_m)) + 1;
  for (int piece = 0; piece < pieces; ++piece) {
    const glm::dvec2 from = glm::mix(glm::dvec2(a), glm::dvec2(b), 1.0 * piece / pieces);
    const glm::dvec2 to = glm::mix(glm::dvec2(a), glm::dvec2(b), (piece + 1.0) / pieces);
    const double side_m = cell_m;
    const glm::ivec2 low = glm::floor((glm::min(from, to) - reach_m) / side_m);
    const glm::ivec2 high = glm::floor((glm::max(from, to) + reach_m) / side_m);
    for (int z = low.y; z <= high.y; ++z) {
      for (int x = low.x; x <= high.x; ++x) {
        if (!grid.is_open(x, z) &&
            segment_enters_box(from, to, glm::dvec2(x, z) * side_m - reach_m,
                               glm::dvec2(x + 1, z + 1) * side_m + reach_m)) {
          return false;
        }
      }
    }
  }
  return true;
}

testing::AssertionResult is_walkable(const Mesh& mesh, const Route& route) {
  if (!route.found) return testing::AssertionFailure() << "no route was found";
  float length_m = 0;
  for (std::size_t at = 1; at < route.corners.size(); ++at) {
    const GroundPoint& from = route.corners[at - 1].point;
    const GroundPoint& to = route.corners[at].point;
    length_m += distance_between(from.position, to.position);
    if (!route.corners[at].by_link && !mesh.arrives(mesh.trace(from, xz(to.position)), to)) {
      return testing::AssertionFailure()
             << "a wall stands between " << from.position.x << "," << from.position.z << " and "
             << to.position.x << "," << to.position.z;
    }
  }
  if (std::abs(length_m - route.length_m) > 0.01F) {
    return testing::AssertionFailure() << "the legs add up to " << length_m;
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult fails_with(const absl::Status& status, std::string_view words) {
  if (std::string(status.message()).find(words) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "the status is: " << status;
}

absl::StatusOr<Level> load_bytes(std::string_view bytes, const LevelOptions& options) {
  const test::ScratchFolder folder;
  return load_level(folder.write("level", bytes), options);
}

bool has_ground(const Mesh& mesh, float x, float z) {
  return mesh.nearest(glm::vec2(x, z), 0.001F).has_value();
}

}  // namespace townsfolk::nav::checks
