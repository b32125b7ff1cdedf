#pragma once

#include <absl/status/status.h>

#include <array>
#include <glm/vec2.hpp>
#include <span>
#include <utility>
#include <vector>

#include "server/nav/level/level.h"

// What the readers of flat maps, Tiled's and LDtk's, share.
namespace townsfolk::nav::flat {

inline constexpr std::size_t kObjectsMax = 200'000;
inline constexpr std::size_t kObjectPointsMax = 10'000;

using Points = std::span<const glm::dvec2>;

// A shape or a line. A point has one entry in `points`.
struct Outline {
  LevelObject::Shape shape = LevelObject::Shape::kPoint;
  std::vector<glm::dvec2> points;
};

std::array<glm::dvec2, 4> corners_of(glm::dvec2 low, glm::dvec2 high);
Outline rectangle(glm::dvec2 low, glm::dvec2 high);

// Returns the lowest and the highest corner of the box round the points.
std::pair<glm::dvec2, glm::dvec2> box_of(Points points);

// Finds where the edges cross the line on which the coordinate `axis` is `at`, and gives the other
// coordinate of each crossing, ascending. In a closed outline, every second span is inside.
void find_crossings(Points points, bool is_closed, int axis, double at,
                    std::vector<double>& crossings);

// Sets the object's shape, points, centre and radius from an outline in metres.
absl::Status set_outline(const Outline& outline, LevelObject& object);

}  // namespace townsfolk::nav::flat
