#include "server/nav/route/portal_graph.h"

#include <numeric>

namespace townsfolk::nav {
namespace {

// A wide portal gets several nodes. A single one in its middle would overestimate the paths across
// it.
constexpr float kNodeSpacingInMedianPortals = 2.5F;
constexpr int kNodesPerPortalMax = 3;
// With costs, the graph also chooses where a route changes its ground, so it needs more nodes.
constexpr float kCostedSpacingInMedianPortals = 1.5F;
constexpr int kCostedNodesPerPortalMax = 6;
// A portal narrower than this share of the spacing gets one node.
constexpr float kNarrowPortalShare = 0.3F;
constexpr float kEndNodeInset = 0.1F;

Crossing crossing_at(const MeshData& data, std::uint32_t polygon, std::uint32_t edge) {
  return {edge, edge + 1 < data.first_edge[polygon + 1] ? edge + 1 : data.first_edge[polygon]};
}

// The same portal seen from its other side.
Crossing crossing_back(const MeshData& data, std::uint32_t polygon, Crossing out) {
  const std::uint32_t other = data.edges[out.start].neighbour;
  std::uint32_t back = data.first_edge[other];
  float nearest_m = std::numeric_limits<float>::max();
  for (std::uint32_t edge = back; edge < data.first_edge[other + 1]; ++edge) {
    const float gap_m = xz_length(data.edges[edge].start - data.edges[out.end].start);
    if (data.edges[edge].neighbour != polygon || gap_m >= nearest_m) continue;
    back = edge;
    nearest_m = gap_m;
  }
  return crossing_at(data, other, back);
}

}  // namespace

PortalGraph::PortalGraph(const Mesh& mesh) : mesh_(mesh) {
  add_portal_nodes(mesh);
  first_link_node_ = count();
  for (std::uint32_t link = 0; link < mesh.links().size(); ++link) {
    for (const GroundPoint& end : {mesh.links()[link].from, mesh.links()[link].to}) {
      positions_.push_back(end.position);
      sides_.push_back({{end.polygon, kNoPolygon}, {Crossing{link, Crossing::kLink}}});
    }
  }
  list_by_polygon(mesh.polygon_count());
}

void PortalGraph::add_portal_nodes(const Mesh& mesh) {
  const MeshData& data = mesh.data();
  std::vector<Sides> portals;
  std::vector<float> widths_m;
  for (std::uint32_t polygon = 0; polygon < mesh.polygon_count(); ++polygon) {
    for (auto edge = data.first_edge[polygon]; edge < data.first_edge[polygon + 1]; ++edge) {
      const std::uint32_t other = data.edges[edge].neighbour;
      if (other == kNoPolygon || other < polygon) continue;
      const Crossing out = crossing_at(data, polygon, edge);
      portals.push_back({{polygon, other}, {out, crossing_back(data, polygon, out)}});
      widths_m.push_back(xz_length(data.edges[out.end].start - data.edges[edge].start));
    }
  }
  if (portals.empty()) return;
  const auto median = widths_m.begin() + std::ssize(widths_m) / 2;
  std::ranges::nth_element(widths_m, median);
  spacing_m_ = std::max(
      *median * (mesh.has_costs() ? kCostedSpacingInMedianPortals : kNodeSpacingInMedianPortals),
      1.0F);

  for (const Sides& portal : portals) {
    const glm::vec3 start = data.edges[portal.crossing[0].start].position();
    const glm::vec3 span = data.edges[portal.crossing[0].end].position() - start;
    if (mesh.has_costs()) {
      add_costed_nodes(portal, start, span);
      continue;
    }
    const int nodes =
        std::min(static_cast<int>(xz_length(xz(span)) / spacing_m_) + 1, kNodesPerPortalMax);
    for (int node = 0; node < nodes; ++node) {
      positions_.push_back(start + span * ((node + 0.5F) / nodes));
      sides_.push_back(portal);
    }
  }
}

// Cheap routes often pass the ends of portals, so the outer nodes are near those.
void PortalGraph::add_costed_nodes(const Sides& portal, glm::vec3 start, glm::vec3 span) {
  const float spacings = xz_length(xz(span)) / spacing_m_;
  const int steps = spacings < kNarrowPortalShare
                        ? 0
                        : std::min(static_cast<int>(spacings) + 1, kCostedNodesPerPortalMax - 1);
  const float inset = steps == 0 ? 0.5F : kEndNodeInset / std::max(spacings, 1.0F);
  for (int step = 0; step <= steps; ++step) {
    positions_.push_back(start + span * (inset + (1 - 2 * inset) * step / std::max(steps, 1)));
    sides_.push_back(portal);
  }
}

float PortalGraph::spacing_m(std::uint32_t polygon) const {
  float widest_m = 0;
  const Edge* edge = &mesh_.edges(polygon).back();
  for (const Edge& next : mesh_.edges(polygon)) {
    if (!edge->is_wall()) widest_m = std::max(widest_m, xz_length(next.start - edge->start));
    edge = &next;
  }
  return std::max(spacing_m_, widest_m / (kCostedNodesPerPortalMax - 1));
}

void PortalGraph::list_by_polygon(std::uint32_t polygon_count) {
  const auto for_each_side = [&](auto&& visit) {
    for (std::uint32_t node = 0; node < count(); ++node) {
      for (const std::uint32_t polygon : sides_[node].polygon) {
        if (polygon != kNoPolygon) visit(node, polygon);
      }
    }
  };
  first_listed_.assign(polygon_count + 1, 0);
  for_each_side([&](std::uint32_t, std::uint32_t polygon) { ++first_listed_[polygon]; });
  std::partial_sum(first_listed_.begin(), first_listed_.end(), first_listed_.begin());
  listed_.resize(first_listed_.back());
  for_each_side(
      [&](std::uint32_t node, std::uint32_t polygon) { listed_[--first_listed_[polygon]] = node; });
}

void PortalGraph::follow(std::span<const std::uint32_t> path, std::uint32_t goal_polygon,
                         Corridor& corridor) const {
  for (std::size_t at = 0; at < path.size(); ++at) {
    const Sides& node = sides_[path[at]];
    const std::uint32_t here = corridor.last_polygon();
    const bool is_last = at + 1 == path.size();
    // A path may touch a portal and stay on the same side of it.
    if (is_last ? here == goal_polygon : sides_[path[at + 1]].touches(here)) continue;
    if (path[at] < first_link_node_) {
      const int side = node.side_of(here);
      corridor.cross(node.crossing[side], node.polygon[1 - side]);
    } else if (!is_last) {
      corridor.cross(node.crossing[0], sides_[path[at + 1]].polygon[0]);
    }
  }
}

std::uint32_t PortalGraph::polygon_between(std::uint32_t from, std::uint32_t to) const {
  const auto [first, second] = sides_[from].polygon;
  if (second == kNoPolygon || !sides_[to].touches(second)) return first;
  return sides_[to].touches(first) && mesh_.cost(first) <= mesh_.cost(second) ? first : second;
}

PortalGraph::Approach PortalGraph::approach(const GroundPoint& end, std::uint32_t node) const {
  const float own = mesh_.cost(end.polygon);
  const Approach straight{own * distance_between(end.position, positions_[node])};
  if (node >= first_link_node_) return straight;
  const float other = mesh_.cost(sides_[node].across(end.polygon));
  if (other >= own) return straight;

  const Crossing portal = sides_[node].crossing[0];
  const glm::vec2 start = mesh_.data().edges[portal.start].start;
  const glm::vec2 span = mesh_.data().edges[portal.end].start - start;
  const glm::vec2 offset = xz(end.position) - start;
  const float squared = std::max(xz_dot(span, span), 1e-9F);
  // These are fractions of the portal. The walk meets the border at the critical angle.
  const float foot = xz_dot(span, offset) / squared;
  const float ahead = xz_dot(span, xz(positions_[node]) - start) / squared - foot;
  const float lead =
      std::abs(xz_cross(span, offset)) / squared * other / std::sqrt(own * own - other * other);
  if (lead >= std::abs(ahead)) return straight;
  const glm::vec2 joins = start + span * std::clamp(foot + std::copysign(lead, ahead), 0.0F, 1.0F);
  return {
      own * xz_length(joins - xz(end.position)) + other * xz_length(xz(positions_[node]) - joins),
      joins};
}

void PortalGraph::follow(std::span<const std::uint32_t> path, const GroundPoint& from,
                         const GroundPoint& to, CostedCorridor& corridor) const {
  corridor.restart(mesh_, from.polygon);
  const auto enter = [&](std::uint32_t polygon, std::uint32_t node, glm::vec2 near) {
    const std::uint32_t here = corridor.last_polygon();
    if (polygon == here) return;
    corridor.cross(sides_[node].crossing[sides_[node].side_of(here)], polygon, near);
  };
  if (const auto joins = approach(from, path.front()).joins) {
    enter(sides_[path.front()].across(from.polygon), path.front(), *joins);
  }
  for (std::size_t at = 0; at + 1 < path.size(); ++at) {
    const std::uint32_t node = path[at];
    if (starts_link(node) && path[at + 1] == node + 1) {
      corridor.cross(sides_[node].crossing[0], sides_[node + 1].polygon[0], {});
    } else {
      enter(polygon_between(node, path[at + 1]), node, xz(positions_[node]));
    }
  }
  const glm::vec2 last = xz(positions_[path.back()]);
  const auto leaves = approach(to, path.back()).joins;
  if (leaves) enter(sides_[path.back()].across(to.polygon), path.back(), last);
  enter(to.polygon, path.back(), leaves.value_or(last));
}

std::size_t PortalGraph::memory_bytes() const {
  return count() * (sizeof(glm::vec3) + sizeof(Sides)) +
         (first_listed_.size() + listed_.size()) * sizeof(std::uint32_t);
}

Steps::Steps(const PortalGraph& graph) {
  for (std::uint32_t node = 0; node < graph.count(); ++node) {
    const auto add = [&](std::uint32_t from) {
      all_.push_back({from, graph.distance_m(from, node)});
    };
    graph.for_each_neighbour(node, add);
    if (graph.ends_link(node)) add(node - 1);
    first_.push_back(all_.size());
  }
}

}  // namespace townsfolk::nav
