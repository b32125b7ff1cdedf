#include "server/sim/places/strolls.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <limits>
#include <numbers>
#include <utility>

namespace townsfolk::sim {
namespace {

constexpr std::size_t kStrollTurnsMax = 4;
constexpr float kNeverM = std::numeric_limits<float>::infinity();
// A turn is this far short of the boundary, so that the next leg starts inside the area.
constexpr float kTurnShortM = 0.05F;

// Where a ray meets a boundary.
struct RayHit {
  float distance_m = kNeverM;
  glm::vec2 normal{};
};

RayHit hit_circle(Disc disc, glm::vec2 from, glm::vec2 direction) {
  const glm::vec2 offset = from - disc.centre;
  const float nearest_m = -nav::xz_dot(offset, direction);
  const float half_chord_m2 =
      disc.radius_m * disc.radius_m - nav::xz_dot(offset, offset) + nearest_m * nearest_m;
  if (disc.radius_m <= 0 || half_chord_m2 <= 0) return {};
  const float distance_m = nearest_m + std::sqrt(half_chord_m2) * (disc.contains(from) ? 1 : -1);
  if (distance_m < 0) return {};
  return {distance_m, (offset + direction * distance_m) / disc.radius_m};
}

// The normal of the polygon's wall that is nearest to the point. Zero if it has no wall.
glm::vec2 wall_normal(const nav::Mesh& mesh, const nav::GroundPoint& at) {
  const glm::vec2 point = nav::xz(at.position);
  const std::span<const nav::Edge> edges = mesh.edges(at.polygon);
  RayHit nearest;
  const nav::Edge* previous = &edges.back();
  for (const nav::Edge& next : edges) {
    const nav::Edge& edge = *std::exchange(previous, &next);
    const glm::vec2 side = next.start - edge.start;
    if (!edge.is_wall() || side == glm::vec2(0)) continue;
    const glm::vec2 normal = glm::vec2(-side.y, side.x) / nav::xz_length(side);
    const float gap_m = std::abs(nav::xz_dot(normal, point - edge.start));
    if (gap_m < nearest.distance_m) nearest = {gap_m, normal};
  }
  return nearest.normal;
}

}  // namespace

bool draw_stroll(const nav::Mesh& mesh, Disc area, Disc obstacle, const nav::GroundPoint& from,
                 Random& random, std::vector<nav::GroundPoint>& points) {
  const float angle = random.between(0, 2 * std::numbers::pi_v<float>);
  glm::vec2 direction(std::cos(angle), std::sin(angle));
  float left_m = area.radius_m * random.between(0.2F, 1.7F);
  points.clear();
  points.reserve(kStrollTurnsMax + 1);
  for (nav::GroundPoint at = from; points.size() <= kStrollTurnsMax; points.push_back(at)) {
    const glm::vec2 start = nav::xz(at.position);
    if (!area.contains(start) || obstacle.contains(start)) break;
    RayHit hit = std::ranges::min(
        {hit_circle(area, start, direction), hit_circle(obstacle, start, direction)}, {},
        &RayHit::distance_m);
    const nav::Trace leg = mesh.trace(at, start + direction * std::min(left_m, hit.distance_m));
    if (leg.blocked) {
      hit = {nav::xz_length(nav::xz(leg.end.position) - start), wall_normal(mesh, leg.end)};
    } else if (left_m <= hit.distance_m) {
      points.push_back(leg.end);
      return true;
    }
    if (hit.distance_m < 2 * kTurnShortM) break;
    at = mesh.slide(leg.end, start + direction * (hit.distance_m - kTurnShortM));
    left_m -= hit.distance_m;
    direction = glm::reflect(direction, hit.normal);
  }
  return false;
}

}  // namespace townsfolk::sim
