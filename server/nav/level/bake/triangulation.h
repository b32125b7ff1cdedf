#pragma once

#include <cstdint>
#include <vector>

#include "server/nav/level/mesh.h"

namespace townsfolk::nav {

// Flat ground is baked in whole units, so that every test is exact. A float holds them exactly too.
inline constexpr double kUnitsPerMetre = 1024;

struct Exact {
  std::int64_t x;
  std::int64_t z;
};

// Returns twice the signed area of a triangle. It is positive when the path from a through b to c
// turns left.
inline std::int64_t turn_of(Exact a, Exact b, Exact c) {
  return (b.x - a.x) * (c.z - a.z) - (b.z - a.z) * (c.x - a.x);
}

inline double length_of(Exact a, Exact b) {
  return std::sqrt(static_cast<double>((b.x - a.x) * (b.x - a.x) + (b.z - a.z) * (b.z - a.z)));
}

// Flat ground as triangles whose vertices all lie on an outline. An outline is a wall, or a border
// between two costs as seen from its cheaper side. Triangle t has the half-edges 3t to 3t + 2, with
// its inside on their left.
class Triangulation {
 public:
  static constexpr std::uint32_t kNone = UINT32_MAX;

  // `corners` holds three indices into `points` for each triangle, and `costs` one cost.
  Triangulation(const std::vector<Exact>& points, const std::vector<std::uint32_t>& corners,
                std::vector<float> costs);

  static std::uint32_t next(std::uint32_t edge) { return edge % 3 == 2 ? edge - 2 : edge + 1; }
  static std::uint32_t previous(std::uint32_t edge) { return edge % 3 == 0 ? edge + 2 : edge - 1; }

  std::uint32_t edge_count() const { return origin_.size(); }
  bool has_edge(std::uint32_t edge) const { return origin_[edge] != kNone; }
  // Returns the opposite half-edge, or kNone at a wall.
  std::uint32_t twin(std::uint32_t edge) const { return twin_[edge]; }
  Exact start(std::uint32_t edge) const { return points_[origin_[edge]]; }
  float cost(std::uint32_t edge) const { return costs_[edge / 3]; }
  // Whether the edge is a wall or a border.
  bool is_outline(std::uint32_t edge) const {
    return twin_[edge] == kNone || cost(edge) != cost(twin_[edge]);
  }

  std::uint32_t vertex_count() const { return points_.size(); }
  bool has_vertex(std::uint32_t vertex) const { return wall_from_[vertex] != kNone; }
  bool is_on_wall(std::uint32_t vertex) const { return twin_[wall_from_[vertex]] == kNone; }
  // How many times as much the ground costs beyond the vertex's outline. It is 1 at a wall.
  float cost_ratio(std::uint32_t vertex) const {
    return is_on_wall(vertex) ? 1 : cost(twin_[wall_from_[vertex]]) / cost(wall_from_[vertex]);
  }
  Exact point(std::uint32_t vertex) const { return points_[vertex]; }
  // Returns the next vertex along the outline. before() returns the previous one.
  std::uint32_t after(std::uint32_t vertex) const { return origin_[next(wall_from_[vertex])]; }
  std::uint32_t before(std::uint32_t vertex) const { return before_[vertex]; }
  // Positive at a concave corner of the wall (a nook), and negative where the wall protrudes.
  std::int64_t outline_turn(std::uint32_t vertex) const {
    return turn_of(point(before(vertex)), point(vertex), point(after(vertex)));
  }

  // Flips edges until the triangulation is a constrained Delaunay triangulation.
  void make_delaunay();
  // Joins a vertex's two neighbours by a straight wall, unless that would gain ground or leave a
  // passage narrower than `clearance`. At a border, the ground that is cut off takes the higher
  // cost.
  bool cut_off(std::uint32_t vertex, double clearance);

 private:
  // Returns the next half-edge to the left that starts at the same vertex, or kNone at an outline.
  std::uint32_t next_spoke(std::uint32_t spoke) const {
    return is_outline(previous(spoke)) ? kNone : twin_[previous(spoke)];
  }
  void add_vertex(Exact point, std::uint32_t outline);
  void join(std::uint32_t edge, std::uint32_t other);
  void take_over(std::uint32_t edge, std::uint32_t old);
  void remove_triangle(std::uint32_t edge);
  void remove_inner_vertex(std::uint32_t spoke);
  void flip(std::uint32_t edge);
  bool is_delaunay(std::uint32_t edge) const;
  bool can_cut_off(std::uint32_t vertex, double clearance) const;

  std::vector<Exact> points_;
  // For each vertex, the half-edge of an outline that starts there.
  std::vector<std::uint32_t> wall_from_;
  // Whether several outlines meet at the vertex. Such a vertex is never removed.
  std::vector<bool> is_junction_;
  std::vector<std::uint32_t> before_;
  std::vector<std::uint32_t> origin_;
  std::vector<std::uint32_t> twin_;
  std::vector<float> costs_;
};

// Drops the vertices that lie in the middle of straight walls.
void straighten_walls(Triangulation& ground);

// Turns the staircase outline of a slanting wall on a grid into a straight wall, by removing the
// nooks between the steps. No shortest path enters those. Borders are smoothed in the same way, if
// their costs are similar.
void smooth_staircases(Triangulation& ground, double cell_units);

// Merges triangles into convex polygons of one cost and at most six sides, numbered so that
// neighbours tend to be near each other in memory.
MeshData merge_into_polygons(const Triangulation& ground);

}  // namespace townsfolk::nav
