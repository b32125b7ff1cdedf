#pragma once

#include <algorithm>
#include <cstdint>
#include <glm/common.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <limits>

namespace townsfolk::sim {

using DistrictId = std::uint32_t;
inline constexpr std::uint32_t kDistrictsMax = 64;
// The first district keeps all the creatures, whose caps and habitats span the town, and takes the
// orders that concern no one place.
inline constexpr DistrictId kFirstDistrict = 0;

// A level's plan in equal rectangles, numbered along x and then z. The outer ones reach on for
// ever. Distances are along an axis, as a view's range is.
struct Layout {
  glm::vec2 low{};
  glm::vec2 high{1, 1};
  glm::ivec2 counts{1, 1};

  std::uint32_t count() const { return counts.x * counts.y; }
  DistrictId at(glm::vec3 position) const {
    const glm::ivec2 square(glm::clamp((glm::vec2(position.x, position.z) - low) / size_m(),
                                       glm::vec2(0), glm::vec2(counts - 1)));
    return square.y * counts.x + square.x;
  }
  // Gives the distance to the district's border, which is negative inside the district.
  float outside_m(DistrictId district, glm::vec3 position) const {
    const glm::ivec2 square = square_of(district);
    const glm::vec2 from_corner =
        glm::vec2(position.x, position.z) - low - glm::vec2(square) * size_m();
    float metres = -std::numeric_limits<float>::infinity();
    for (int axis = 0; axis < 2; ++axis) {
      if (square[axis] > 0) metres = std::max(metres, -from_corner[axis]);
      if (square[axis] + 1 < counts[axis]) {
        metres = std::max(metres, from_corner[axis] - size_m()[axis]);
      }
    }
    return metres;
  }
  // Whether two districts share a side or a corner. Each district touches itself.
  bool touch(DistrictId one, DistrictId other) const {
    const glm::ivec2 apart = glm::abs(square_of(one) - square_of(other));
    return apart.x <= 1 && apart.y <= 1;
  }
  glm::vec2 size_m() const { return glm::max((high - low) / glm::vec2(counts), glm::vec2(1e-3F)); }

 private:
  glm::ivec2 square_of(DistrictId district) const {
    return {static_cast<int>(district) % counts.x, static_cast<int>(district) / counts.x};
  }
};

// The share of a town that one simulation runs.
struct District {
  Layout layout;
  DistrictId id = kFirstDistrict;

  float outside_m(glm::vec3 position) const { return layout.outside_m(id, position); }
};

}  // namespace townsfolk::sim
