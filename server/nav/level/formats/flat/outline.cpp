#include "server/nav/level/formats/flat/outline.h"

#include <glm/common.hpp>

#include "server/nav/level/formats/text.h"

namespace townsfolk::nav::flat {
namespace {

// Sets the centre to the middle of the widest span at half height, which is inside even an L-shaped
// outline.
void find_centre(Points points, LevelObject& object) {
  std::vector<double> crossings;
  find_crossings(points, true, 1, object.centre.y, crossings);
  double widest_m = 0;
  for (std::size_t at = 0; at + 1 < crossings.size(); at += 2) {
    if (crossings[at + 1] - crossings[at] <= widest_m) continue;
    widest_m = crossings[at + 1] - crossings[at];
    object.centre.x = static_cast<float>(crossings[at] + widest_m / 2);
  }
  object.radius_m = static_cast<float>(widest_m);
  glm::vec2 a = object.points.back();
  for (const glm::vec2 b : object.points) {
    object.radius_m = std::min(object.radius_m,
                               xz_length(nearest_on_segment(a, b, object.centre) - object.centre));
    a = b;
  }
}

}  // namespace

std::array<glm::dvec2, 4> corners_of(glm::dvec2 low, glm::dvec2 high) {
  return {{low, {high.x, low.y}, high, {low.x, high.y}}};
}

Outline rectangle(glm::dvec2 low, glm::dvec2 high) {
  const std::array corners = corners_of(low, high);
  return {LevelObject::Shape::kRectangle, {corners.begin(), corners.end()}};
}

std::pair<glm::dvec2, glm::dvec2> box_of(Points points) {
  std::pair box(points.front(), points.front());
  for (const glm::dvec2 point : points) {
    box = {glm::min(box.first, point), glm::max(box.second, point)};
  }
  return box;
}

void find_crossings(Points points, bool is_closed, int axis, double at,
                    std::vector<double>& crossings) {
  const int other = 1 - axis;
  crossings.clear();
  glm::dvec2 a = is_closed ? points.back() : points.front();
  for (const glm::dvec2 b : points) {
    if ((a[axis] < at) != (b[axis] < at)) {
      crossings.push_back(a[other] + (b[other] - a[other]) * (at - a[axis]) / (b[axis] - a[axis]));
    }
    a = b;
  }
  std::ranges::sort(crossings);
}

absl::Status set_outline(const Outline& outline, LevelObject& object) {
  if (outline.points.size() > kObjectPointsMax) {
    return bad_level("it has more than {} points. Simplify it", kObjectPointsMax);
  }
  const auto is_near = [](glm::dvec2 point) {
    return std::abs(point.x) <= kLevelExtentMaxM && std::abs(point.y) <= kLevelExtentMaxM;
  };
  if (!std::ranges::all_of(outline.points, is_near)) {
    return bad_level("it is not within {} m of the origin. Move it", kLevelExtentMaxM);
  }
  const auto [low, high] = box_of(outline.points);
  object.shape = outline.shape;
  object.centre = (low + high) / 2.0;
  if (outline.shape == LevelObject::Shape::kPoint) return absl::OkStatus();
  object.points.assign(outline.points.begin(), outline.points.end());
  if (outline.shape != LevelObject::Shape::kPolyline) find_centre(outline.points, object);
  return absl::OkStatus();
}

}  // namespace townsfolk::nav::flat
