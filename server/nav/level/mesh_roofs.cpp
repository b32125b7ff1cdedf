// Telling roofs from the ground that people live on.
#include <limits>

#include "server/nav/level/mesh.h"

namespace townsfolk::nav {
namespace {

// Calls `visit` with three points in each triangle of a polygon's fan, and the area that each point
// stands for.
template <typename Visit>
void sample_polygon(std::span<const Edge> sides, Visit visit) {
  for (std::size_t corner = 2; corner < sides.size(); ++corner) {
    const glm::vec2 a = sides[0].start;
    const glm::vec2 b = sides[corner - 1].start;
    const glm::vec2 c = sides[corner].start;
    for (const glm::vec2 near : {a, b, c}) {
      visit(near / 2.0F + (a + b + c) / 6.0F, xz_cross(b - a, c - a) / 6);
    }
  }
}

}  // namespace

// Ground counts as beneath a component only if it is well under the component's lowest point. So a
// terrace with a ramp down to the street is not a roof.
std::vector<bool> Mesh::find_roofs(const std::vector<double>& areas_m2) const {
  constexpr float kStoreyMinM = 1;
  std::vector<bool> roofs(areas_m2.size());
  if (areas_m2.size() == 1 || bounds_.high.y - bounds_.low.y < kStoreyMinM) return roofs;
  std::vector<float> lowest(areas_m2.size(), std::numeric_limits<float>::max());
  for (std::uint32_t polygon = 0; polygon < polygon_count(); ++polygon) {
    float& low = lowest[component_[polygon]];
    for (const Edge& edge : edges(polygon)) low = std::min(low, edge.start_height);
  }
  const auto has_ground_under = [&](glm::vec2 point, float limit) {
    const glm::ivec2 place = bucket_of(point);
    const int bucket = place.y * buckets_.columns + place.x;
    for (std::uint32_t at = buckets_.first[bucket]; at < buckets_.first[bucket + 1]; ++at) {
      const std::uint32_t other = buckets_.polygons[at];
      if (contains(other, point) && height(other, point) <= limit) return true;
    }
    return false;
  };
  std::vector<double> covering_m2(areas_m2.size());
  for (std::uint32_t polygon = 0; polygon < polygon_count(); ++polygon) {
    const std::uint32_t label = component_[polygon];
    const float limit = lowest[label] - kStoreyMinM;
    if (limit < bounds_.low.y) continue;
    sample_polygon(edges(polygon), [&](glm::vec2 point, float area_m2) {
      if (has_ground_under(point, limit)) covering_m2[label] += area_m2;
    });
  }
  for (std::size_t label = 0; label < roofs.size(); ++label) {
    roofs[label] = covering_m2[label] > areas_m2[label] / 2;
  }
  return roofs;
}

}  // namespace townsfolk::nav
