#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "server/nav/route/costed_corridor.h"

namespace townsfolk::nav {

// The graph that long routes are searched on. Its nodes are points on the portals between
// polygons, and the ends of links. Any two nodes of a polygon are joined by a straight walk.
class PortalGraph {
 public:
  explicit PortalGraph(const Mesh& mesh);

  const Mesh& mesh() const { return mesh_; }
  // How far apart the nodes on a polygon's portals may be, on a level with costs.
  float spacing_m(std::uint32_t polygon) const;
  std::uint32_t count() const { return positions_.size(); }
  glm::vec3 position(std::uint32_t node) const { return positions_[node]; }
  std::span<const std::uint32_t> of(std::uint32_t polygon) const {
    return {listed_.data() + first_listed_[polygon], listed_.data() + first_listed_[polygon + 1]};
  }
  // The second is kNoPolygon at the end of a link.
  const std::array<std::uint32_t, 2>& polygons(std::uint32_t node) const {
    return sides_[node].polygon;
  }
  // The ends of links are the last nodes: each link's start, and then its end.
  std::uint32_t first_link_node() const { return first_link_node_; }
  bool starts_link(std::uint32_t node) const {
    return node >= first_link_node_ && (node - first_link_node_) % 2 == 0;
  }
  bool ends_link(std::uint32_t node) const { return node > 0 && starts_link(node - 1); }
  // The distance to a neighbour or over a link. On a level with costs, this and all other distances
  // in the graph are multiplied by the cost of their ground.
  float distance_m(std::uint32_t from, std::uint32_t to) const {
    const float length_m = distance_between(positions_[from], positions_[to]);
    return mesh_.has_costs() ? length_m * mesh_.cost(polygon_between(from, to)) : length_m;
  }
  // The distance between a point and a node of its polygon.
  float distance_m(const GroundPoint& end, std::uint32_t node) const {
    return mesh_.has_costs() ? approach(end, node).cost
                             : distance_between(end.position, positions_[node]);
  }

  // Calls visit(other) for each node that is one straight walk away.
  template <typename Visit>
  void for_each_neighbour(std::uint32_t node, Visit&& visit) const {
    const Sides& own = sides_[node];
    for (const std::uint32_t polygon : own.polygon) {
      if (polygon == kNoPolygon) continue;
      for (const std::uint32_t other : of(polygon)) {
        // Comparing the arrays as a whole would call memcmp.
        const bool same_portal = node < first_link_node_ &&
                                 sides_[other].polygon[0] == own.polygon[0] &&
                                 sides_[other].polygon[1] == own.polygon[1];
        // With costs, the cheapest walk may lead along a portal.
        const bool is_next = mesh_.has_costs() && (other == node + 1 || other + 1 == node);
        if (other != node && (!same_portal || is_next)) visit(other);
      }
    }
  }

  // Extends a corridor along a path of nodes, which must start at a node of its last polygon.
  // It ends in a polygon of the last node: in `goal_polygon`, if that is one.
  void follow(std::span<const std::uint32_t> path, std::uint32_t goal_polygon,
              Corridor& corridor) const;
  // Sets a corridor to a whole path, on a level with costs.
  void follow(std::span<const std::uint32_t> path, const GroundPoint& from, const GroundPoint& to,
              CostedCorridor& corridor) const;

  std::size_t memory_bytes() const;

 private:
  // The polygons on each side of a node, and the crossing out of each. A link's end has only one
  // side.
  struct Sides {
    std::array<std::uint32_t, 2> polygon;
    std::array<Crossing, 2> crossing;

    bool touches(std::uint32_t other) const { return polygon[0] == other || polygon[1] == other; }
    int side_of(std::uint32_t own) const { return polygon[0] == own ? 0 : 1; }
    std::uint32_t across(std::uint32_t own) const { return polygon[1 - side_of(own)]; }
  };

  // The cheapest walk between a point and a node of its polygon. If the node is on a border with
  // cheaper ground, the walk may meet the border at `joins`, and follow it from there.
  struct Approach {
    float cost;
    std::optional<glm::vec2> joins;
  };

  Approach approach(const GroundPoint& end, std::uint32_t node) const;
  // The cheapest polygon that both nodes touch. For a link it is the polygon at its start.
  std::uint32_t polygon_between(std::uint32_t from, std::uint32_t to) const;
  void add_portal_nodes(const Mesh& mesh);
  void add_costed_nodes(const Sides& portal, glm::vec3 start, glm::vec3 span);
  void list_by_polygon(std::uint32_t polygon_count);

  const Mesh& mesh_;
  float spacing_m_ = 1;
  std::vector<glm::vec3> positions_;
  std::vector<Sides> sides_;
  std::uint32_t first_link_node_ = 0;
  std::vector<std::uint32_t> first_listed_;
  std::vector<std::uint32_t> listed_;
};

// For each node, the steps that lead to it, for those who search the whole graph many times.
class Steps {
 public:
  struct Step {
    std::uint32_t from;
    float length_m;
  };

  explicit Steps(const PortalGraph& graph);

  std::span<const Step> to(std::uint32_t node) const {
    return {all_.data() + first_[node], all_.data() + first_[node + 1]};
  }

 private:
  std::vector<std::uint32_t> first_{0};
  std::vector<Step> all_;
};

}  // namespace townsfolk::nav
