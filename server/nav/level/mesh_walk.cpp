// Walking straight, and sliding along walls.
#include <limits>
#include <utility>

#include "server/nav/level/mesh.h"

namespace townsfolk::nav {
namespace {

// A ray this near to a corner counts as touching it. Routes run from corner to corner, so this case
// is common.
constexpr float kGrazeM = 0.002F;
constexpr int kFanPolygonsMax = 64;

class Ray {
 public:
  Ray(glm::vec2 origin, glm::vec2 direction) : origin_(origin), direction_(direction) {}

  glm::vec2 at(float distance_m) const { return origin_ + direction_ * distance_m; }
  float ahead_m(glm::vec2 point) const { return xz_dot(direction_, point - origin_); }
  // Exactly zero for a point that the ray grazes.
  float left_m(glm::vec2 point) const {
    const float offset_m = xz_cross(direction_, point - origin_);
    return std::abs(offset_m) < kGrazeM ? 0 : offset_m;
  }

 private:
  glm::vec2 origin_;
  glm::vec2 direction_;
};

// Where a ray leaves a polygon: across an edge, or at the corner where that edge starts.
struct RayExit {
  const Edge* edge = nullptr;
  bool at_corner = false;
  float distance_m = std::numeric_limits<float>::lowest();
};

RayExit find_ray_exit(std::span<const Edge> sides, const Ray& ray) {
  RayExit exit;
  const Edge* edge = &sides.back();
  float start_m = ray.left_m(edge->start);
  for (const Edge& next : sides) {
    const float end_m = ray.left_m(next.start);
    if (start_m < 0 && end_m > 0) {
      const float near_m = ray.ahead_m(edge->start);
      const float far_m = ray.ahead_m(next.start);
      return {edge, false, near_m + (far_m - near_m) * (start_m / (start_m - end_m))};
    }
    if (end_m == 0 && ray.ahead_m(next.start) > exit.distance_m) {
      exit = {&next, true, ray.ahead_m(next.start)};
    }
    edge = &next;
    start_m = end_m;
  }
  return exit;
}

// Returns the polygon in which the ray continues, among those that meet at a corner.
std::uint32_t polygon_past_corner(const Mesh& mesh, std::uint32_t first, glm::vec2 corner,
                                  const Ray& ray) {
  const auto lies_ahead = [&](glm::vec2 point) {
    return ray.left_m(point) == 0 && ray.ahead_m(point) > ray.ahead_m(corner);
  };
  for (const bool turning_left : {true, false}) {
    std::uint32_t polygon = first;
    for (int turn = 0; turn < kFanPolygonsMax && polygon != kNoPolygon; ++turn) {
      const std::span<const Edge> sides = mesh.edges(polygon);
      const auto leaving = std::ranges::min_element(sides, {}, [&](const Edge& edge) {
        return xz_dot(edge.start - corner, edge.start - corner);
      });
      const Edge& before = leaving == sides.begin() ? sides.back() : leaving[-1];
      const Edge& after = leaving + 1 == sides.end() ? sides.front() : leaving[1];
      const bool opens_ahead = ray.left_m(after.start) < 0 && ray.left_m(before.start) > 0;
      if (turn > 0 && (opens_ahead || lies_ahead(after.start) || lies_ahead(before.start))) {
        return polygon;
      }
      polygon = turning_left ? before.neighbour : leaving->neighbour;
      if (polygon == first) break;
    }
  }
  return kNoPolygon;
}

// Returns the polygon's nearest point to a target, and the edge that the point is on. The edge is
// null for a target inside.
std::pair<const Edge*, glm::vec2> nearest_facing_edge(std::span<const Edge> sides,
                                                      glm::vec2 target) {
  std::pair<const Edge*, glm::vec2> nearest{nullptr, target};
  float nearest_m = std::numeric_limits<float>::max();
  const Edge* edge = &sides.back();
  for (const Edge& next : sides) {
    const glm::vec2 start = edge->start - target;
    const glm::vec2 end = next.start - target;
    if (xz_cross(start, end) < 0) {
      const glm::vec2 offset = nearest_on_segment(start, end, {0, 0});
      // At a corner two edges tie, and the one that is not a wall must win.
      const float distance_m = xz_length(offset) + (edge->is_wall() ? 1e-4F : 0);
      if (distance_m < nearest_m) {
        nearest = {edge, target + offset};
        nearest_m = distance_m;
      }
    }
    edge = &next;
  }
  return nearest;
}

// Walks straight. It asks may_walk(polygon, metres) before each polygon, and stops if that is
// false.
template <typename MayWalk>
Trace trace_while(const Mesh& mesh, const GroundPoint& from, glm::vec2 target, MayWalk&& may_walk) {
  const glm::vec2 origin = xz(from.position);
  const float length_m = xz_length(target - origin);
  if (!std::isnormal(length_m)) return {from, length_m != 0};
  const Ray ray(origin, (target - origin) / length_m);

  std::uint32_t polygon = from.polygon;
  float walked_m = 0;
  for (std::uint32_t crossed = 0;; ++crossed) {
    const RayExit exit = find_ray_exit(mesh.edges(polygon), ray);
    if (!may_walk(polygon, std::clamp(exit.distance_m, walked_m, length_m) - walked_m)) {
      return {mesh.ground(polygon, ray.at(walked_m)), true, crossed};
    }
    if (exit.distance_m >= length_m) return {mesh.ground(polygon, target), false, crossed};
    walked_m = std::max(walked_m, exit.distance_m);
    std::uint32_t next = kNoPolygon;
    if (exit.edge != nullptr && crossed < mesh.polygon_count()) {
      next = exit.at_corner ? polygon_past_corner(mesh, polygon, exit.edge->start, ray)
                            : exit.edge->neighbour;
    }
    if (next == kNoPolygon) {
      return {mesh.ground(polygon, ray.at(walked_m)), walked_m < length_m - kGrazeM, crossed};
    }
    polygon = next;
  }
}

}  // namespace

Trace Mesh::trace(const GroundPoint& from, glm::vec2 target) const {
  return trace_while(*this, from, target, [](std::uint32_t, float) { return true; });
}

CostedTrace Mesh::trace_cost(const GroundPoint& from, glm::vec2 target, float cost_max) const {
  // A walk that starts on a border may start in the polygon behind it.
  constexpr float kTouchM = 0.02F;
  CostedTrace result;
  result.walk = trace_while(*this, from, target, [&](std::uint32_t polygon, float metres) {
    result.met_costly_ground = cost(polygon) > cost_max && metres > kTouchM;
    if (!result.met_costly_ground) result.cost += cost(polygon) * metres;
    return !result.met_costly_ground;
  });
  return result;
}

bool Mesh::arrives(const Trace& walk, const GroundPoint& to) const {
  // This is less than any headroom, and more than the height error between two polygons at their
  // shared edge.
  constexpr float kArrivalHeightM = 0.75F;
  return !walk.blocked && (walk.end.polygon == to.polygon ||
                           std::abs(walk.end.position.y - to.position.y) < kArrivalHeightM);
}

bool Mesh::can_walk_straight(const GroundPoint& from, const GroundPoint& to) const {
  return from.polygon == to.polygon || arrives(trace(from, xz(to.position)), to);
}

GroundPoint Mesh::slide_across(const GroundPoint& from, glm::vec2 target) const {
  constexpr int kSlidePolygonsMax = 8;
  const Trace walk = trace(from, target);
  if (!walk.blocked || !std::isfinite(target.x + target.y)) return walk.end;

  // From the wall, move to the point nearest the target, and repeat while that point is on a
  // portal.
  const float reach_m = xz_length(target - xz(from.position)) + kGrazeM;
  std::uint32_t polygon = walk.end.polygon;
  std::uint32_t settled = polygon;
  glm::vec2 reached = xz(walk.end.position);
  for (int step = 0; step < kSlidePolygonsMax; ++step) {
    const auto [edge, point] = nearest_facing_edge(edges(polygon), target);
    // Rounding a corner must not carry anyone further than they meant to go.
    if (xz_length(point - xz(from.position)) > reach_m) break;
    reached = point;
    const std::uint32_t previous = std::exchange(settled, polygon);
    if (edge == nullptr || edge->is_wall() || edge->neighbour == previous) break;
    polygon = edge->neighbour;
  }
  return ground(settled, reached);
}

}  // namespace townsfolk::nav
