// Finding the ground under or near a point.
#include <glm/common.hpp>
#include <limits>
#include <numeric>
#include <tuple>

#include "server/nav/level/mesh.h"

namespace townsfolk::nav {
namespace {

constexpr std::uint32_t kAnyButRoofs = kAnyComponent - 1;

glm::vec2 nearest_in_polygon(const Mesh& mesh, std::uint32_t polygon, glm::vec2 point) {
  if (mesh.contains(polygon, point)) return point;
  const std::span<const Edge> sides = mesh.edges(polygon);
  glm::vec2 start = sides.back().start;
  glm::vec2 best = start;
  for (const Edge& next : sides) {
    const glm::vec2 candidate = nearest_on_segment(start, next.start, point);
    if (xz_dot(candidate - point, candidate - point) < xz_dot(best - point, best - point)) {
      best = candidate;
    }
    start = next.start;
  }
  return best;
}

}  // namespace

glm::ivec2 Mesh::bucket_of(glm::vec2 point) const {
  const glm::vec2 last(buckets_.columns - 1, buckets_.rows - 1);
  return glm::clamp((point - xz(bounds_.low)) / buckets_.size_m, glm::vec2(0), last);
}

void Mesh::fill_buckets() {
  const glm::vec2 size_m = xz(bounds_.high - bounds_.low);
  const auto count = static_cast<float>(polygon_count());
  buckets_.size_m =
      std::max({std::sqrt(size_m.x * size_m.y / count), size_m.x / count, size_m.y / count, 0.1F});
  buckets_.columns = static_cast<int>(size_m.x / buckets_.size_m) + 1;
  buckets_.rows = static_cast<int>(size_m.y / buckets_.size_m) + 1;

  const auto for_each_entry = [&](auto&& visit) {
    for (std::uint32_t polygon = 0; polygon < polygon_count(); ++polygon) {
      glm::ivec2 low(buckets_.columns, buckets_.rows);
      glm::ivec2 high(0);
      for (const Edge& edge : edges(polygon)) {
        low = glm::min(low, bucket_of(edge.start));
        high = glm::max(high, bucket_of(edge.start));
      }
      for (int row = low.y; row <= high.y; ++row) {
        for (int column = low.x; column <= high.x; ++column) {
          visit(row * buckets_.columns + column, polygon);
        }
      }
    }
  };
  std::vector<std::uint32_t>& first = buckets_.first;
  first.assign(buckets_.columns * buckets_.rows + 1, 0);
  for_each_entry([&](int bucket, std::uint32_t) { ++first[bucket]; });
  std::partial_sum(first.begin(), first.end(), first.begin());
  buckets_.polygons.resize(first.back());
  for_each_entry(
      [&](int bucket, std::uint32_t polygon) { buckets_.polygons[--first[bucket]] = polygon; });
}

std::vector<std::uint32_t> Mesh::polygons_near(glm::vec2 low, glm::vec2 high) const {
  const glm::ivec2 first = bucket_of(low);
  const glm::ivec2 last = bucket_of(high);
  std::vector<std::uint32_t> found;
  for (int row = first.y; row <= last.y; ++row) {
    const std::uint32_t* starts = buckets_.first.data() + std::ptrdiff_t{row} * buckets_.columns;
    found.insert(found.end(), buckets_.polygons.begin() + starts[first.x],
                 buckets_.polygons.begin() + starts[last.x + 1]);
  }
  std::ranges::sort(found);
  found.erase(std::ranges::unique(found).begin(), found.end());
  return found;
}

std::optional<GroundPoint> Mesh::nearest(glm::vec2 point, float within_m,
                                         std::uint32_t component) const {
  if (component == kAnyComponent && first_roof_ < component_count()) {
    if (const auto found = find_nearest(point, std::nullopt, within_m, kAnyButRoofs)) return found;
  }
  return find_nearest(point, std::nullopt, within_m, component);
}

std::optional<GroundPoint> Mesh::nearest(glm::vec3 point, float within_m,
                                         std::uint32_t component) const {
  return find_nearest(xz(point), point.y, within_m, component);
}

std::optional<GroundPoint> Mesh::find_nearest(glm::vec2 point, std::optional<float> height,
                                              float within_m, std::uint32_t component) const {
  if (!std::isfinite(point.x + point.y + height.value_or(0))) return std::nullopt;
  std::optional<GroundPoint> best;
  std::tuple best_rank(within_m, kAnyComponent, 0.0F, kNoPolygon);
  const auto is_wanted = [&](std::uint32_t other) {
    return component == kAnyComponent || other == component ||
           (component == kAnyButRoofs && !is_roof(other));
  };
  const auto search_bucket = [&](int bucket) {
    for (std::uint32_t at = buckets_.first[bucket]; at < buckets_.first[bucket + 1]; ++at) {
      const std::uint32_t polygon = buckets_.polygons[at];
      if (!is_wanted(component_[polygon])) continue;
      const GroundPoint found = ground(polygon, nearest_in_polygon(*this, polygon, point));
      const glm::vec3 asked(point.x, height.value_or(found.position.y), point.y);
      const std::tuple rank(distance_between(asked, found.position), component_[polygon],
                            found.position.y, polygon);
      if (rank < best_rank) std::tie(best, best_rank) = std::pair(found, rank);
    }
  };

  // Square rings of buckets, outwards, until none can hold anything nearer.
  const glm::ivec2 centre = bucket_of(point);
  for (int ring = 0; ring < std::max(buckets_.columns, buckets_.rows); ++ring) {
    if (static_cast<float>(ring - 1) * buckets_.size_m >= std::get<0>(best_rank)) break;
    const int last_row = std::min(centre.y + ring, buckets_.rows - 1);
    for (int row = std::max(centre.y - ring, 0); row <= last_row; ++row) {
      const int stride = std::abs(row - centre.y) == ring ? 1 : 2 * ring;
      for (int column = centre.x - ring; column <= centre.x + ring; column += stride) {
        if (column >= 0 && column < buckets_.columns) {
          search_bucket(row * buckets_.columns + column);
        }
      }
    }
  }
  return best;
}

}  // namespace townsfolk::nav
