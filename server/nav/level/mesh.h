#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/random.h"
#include "server/nav/level/geometry.h"

namespace townsfolk::nav {

inline constexpr std::uint32_t kNoPolygon = UINT32_MAX;
inline constexpr std::uint32_t kAnyComponent = UINT32_MAX;

struct GroundPoint {
  glm::vec3 position{};
  std::uint32_t polygon = kNoPolygon;
};

// One side of a polygon, from `start` to the next edge's `start`. The inside is on its left:
// xz_cross(end - start, point - start) >= 0.
struct Edge {
  glm::vec2 start;
  float start_height;
  std::uint32_t neighbour;  // The polygon across this edge, or kNoPolygon at a wall.

  bool is_wall() const { return neighbour == kNoPolygon; }
  glm::vec3 position() const { return {start.x, start_height, start.y}; }
};

// A one-way hop off the mesh, such as a jump or a ladder. A two-way link is two of these.
struct Link {
  GroundPoint from;
  GroundPoint to;
};

using Triangle = std::array<glm::vec3, 3>;

struct Bounds {
  glm::vec3 low{};
  glm::vec3 high{};
};

// What a bake produces and the cache stores. A Mesh derives everything else from it.
struct MeshData {
  // Polygon p has the edges from first_edge[p] up to first_edge[p + 1].
  std::vector<std::uint32_t> first_edge{0};
  std::vector<Edge> edges;
  // Indexes `triangles` in the same way. They give uneven polygons their heights. May be empty.
  std::vector<std::uint32_t> first_triangle;
  std::vector<Triangle> triangles;
  std::vector<Link> links;
  // For each polygon, a multiplier on distance when a route is chosen. Empty if all are 1.
  std::vector<float> costs;
};

class Obstacles;

// Where a straight walk ended.
struct Trace {
  GroundPoint end;
  bool blocked = false;
  std::uint32_t polygons_crossed = 0;
};

struct CostedTrace {
  Trace walk;
  // The length in the xz plane, with each part multiplied by its polygon's cost.
  float cost = 0;
  // The walk was blocked by ground that costs too much, and not by a wall.
  bool met_costly_ground = false;
};

// The walkable ground of a level, as convex polygons that meet edge to edge. It is already shrunk
// by the body's radius, so a centre on the mesh is clear of the walls. It never changes, and any
// number of threads may query it.
class Mesh {
 public:
  // Needs at least one polygon.
  explicit Mesh(MeshData data);
  // Makes a copy of `whole` whose polygons may be cut. It has no components and no search by
  // position: it supports only walks from a known point.
  static Mesh for_walking(const Mesh& whole);
  // Only for such a copy, while no other thread uses it. Keep the links sorted.
  MeshData& data_to_cut() { return data_; }

  const MeshData& data() const { return data_; }
  const Bounds& bounds() const { return bounds_; }
  // Whether all ground is at one height.
  bool is_flat() const { return flat_; }
  // Whether some ground costs more than other ground.
  bool has_costs() const { return has_costs_; }
  float cost(std::uint32_t polygon) const {
    return has_costs_ ? data_.costs[polygon] : least_cost_;
  }
  float least_cost() const { return least_cost_; }
  std::uint32_t polygon_count() const { return data_.first_edge.size() - 1; }
  std::span<const Edge> edges(std::uint32_t polygon) const {
    const Edge* all = data_.edges.data();
    return {all + data_.first_edge[polygon], all + data_.first_edge[polygon + 1]};
  }
  // All links, sorted by their start polygon.
  std::span<const Link> links() const { return data_.links; }
  std::span<const Link> links_from(std::uint32_t polygon) const;

  // Polygons of one component can all be reached from each other. The main one is first, and the
  // rest are numbered by falling area, with roofs last. Only a one-way link leads from one to
  // another.
  std::uint32_t component(std::uint32_t polygon) const { return component_[polygon]; }
  std::uint32_t component_count() const { return component_area_m2_.size(); }
  // The largest that is not a roof, until another is chosen.
  static constexpr std::uint32_t main_component() { return 0; }
  // Numbers the components again. Call it before anything keeps their numbers.
  void choose_main_component(std::uint32_t chosen);
  // A roof is a component that lies mostly above other components.
  bool is_roof(std::uint32_t component) const { return component >= first_roof_; }
  float area_m2(std::uint32_t component) const { return component_area_m2_[component]; }

  bool contains(std::uint32_t polygon, glm::vec2 point) const {
    const std::span<const Edge> sides = edges(polygon);
    glm::vec2 start = sides.back().start;
    bool inside = true;
    for (const Edge& next : sides) {
      inside &= xz_cross(next.start - start, point - start) >= 0;
      start = next.start;
    }
    return inside;
  }
  float height(std::uint32_t polygon, glm::vec2 point) const {
    return flat_ ? bounds_.low.y : uneven_height(polygon, point);
  }
  GroundPoint ground(std::uint32_t polygon, glm::vec2 point) const {
    return {{point.x, height(polygon, point), point.y}, polygon};
  }

  // Returns the nearest ground in the xz plane. Among floors above each other, it prefers the
  // earlier component, and then the lower floor. It gives a roof only if no other ground is in
  // range.
  std::optional<GroundPoint> nearest(glm::vec2 point, float within_m,
                                     std::uint32_t component = kAnyComponent) const;
  // Returns the nearest ground in three dimensions.
  std::optional<GroundPoint> nearest(glm::vec3 point, float within_m,
                                     std::uint32_t component = kAnyComponent) const;

  // Returns, sorted, all polygons that overlap the box, and some that are near it.
  std::vector<std::uint32_t> polygons_near(glm::vec2 low, glm::vec2 high) const;

  // Moves towards `target`, sliding along any wall in the way.
  GroundPoint slide(const GroundPoint& from, glm::vec2 target) const {
    return contains(from.polygon, target) ? ground(from.polygon, target)
                                          : slide_across(from, target);
  }
  // Walks straight towards `target`, and stops at the first wall.
  Trace trace(const GroundPoint& from, glm::vec2 target) const;
  // The same, but it also stops at ground that costs more than `cost_max`.
  CostedTrace trace_cost(const GroundPoint& from, glm::vec2 target,
                         float cost_max = std::numeric_limits<float>::infinity()) const;
  // Whether a straight walk gets there, on the right floor.
  bool can_walk_straight(const GroundPoint& from, const GroundPoint& to) const;
  bool arrives(const Trace& walk, const GroundPoint& to) const;

  // The faces that block sight. Null if the level gives only its ground.
  const Obstacles* obstacles() const { return obstacles_.get(); }
  void set_obstacles(std::shared_ptr<const Obstacles> faces) { obstacles_ = std::move(faces); }

  // Returns a point that is uniformly distributed over the main component.
  GroundPoint random_point(Random& random) const;
  // A point within the radius that a straight walk from the centre reaches.
  GroundPoint random_point_near(const GroundPoint& centre, float radius_m, Random& random) const;

 private:
  // A grid of square buckets in the xz plane. Each lists the polygons whose bounding boxes touch
  // it.
  struct Buckets {
    float size_m = 1;
    int columns = 1;
    int rows = 1;
    std::vector<std::uint32_t> first;
    std::vector<std::uint32_t> polygons;
  };

  Mesh() = default;
  void find_components();
  void number_components(std::span<const std::uint32_t> order);
  std::vector<bool> find_roofs(const std::vector<double>& areas_m2) const;
  void fill_buckets();
  glm::ivec2 bucket_of(glm::vec2 point) const;
  std::optional<GroundPoint> find_nearest(glm::vec2 point, std::optional<float> height,
                                          float within_m, std::uint32_t component) const;
  float uneven_height(std::uint32_t polygon, glm::vec2 point) const;
  GroundPoint slide_across(const GroundPoint& from, glm::vec2 target) const;

  MeshData data_;
  Bounds bounds_;
  bool flat_ = true;
  bool has_costs_ = false;
  float least_cost_ = 1;
  std::vector<std::uint32_t> component_;
  std::vector<float> component_area_m2_;
  // For each polygon, the area of the main component up to and including it.
  std::vector<double> running_area_m2_;
  Buckets buckets_;
  std::uint32_t first_roof_ = kAnyComponent;
  std::shared_ptr<const Obstacles> obstacles_;
};

}  // namespace townsfolk::nav
