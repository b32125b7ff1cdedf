#include "server/nav/route/gates.h"

#include <numeric>

namespace townsfolk::nav {
namespace {

// A wide portal gets several gates. A single one in its middle would overestimate the paths across
// it.
constexpr float kGateSpacingInMedianPortals = 2.5F;
constexpr int kGatesPerPortalMax = 3;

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

Gates::Gates(const Mesh& mesh) {
  add_portal_gates(mesh);
  first_link_gate_ = count();
  for (std::uint32_t link = 0; link < mesh.links().size(); ++link) {
    for (const GroundPoint& end : {mesh.links()[link].from, mesh.links()[link].to}) {
      positions_.push_back(end.position);
      sides_.push_back({{end.polygon, kNoPolygon}, {Crossing{link, Crossing::kLink}}});
    }
  }
  list_by_polygon(mesh.polygon_count());
}

void Gates::add_portal_gates(const Mesh& mesh) {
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
  const float spacing_m = std::max(*median * kGateSpacingInMedianPortals, 1.0F);

  for (const Sides& portal : portals) {
    const glm::vec3 start = data.edges[portal.crossing[0].start].position();
    const glm::vec3 span = data.edges[portal.crossing[0].end].position() - start;
    const int gates =
        std::min(static_cast<int>(xz_length(xz(span)) / spacing_m) + 1, kGatesPerPortalMax);
    for (int gate = 0; gate < gates; ++gate) {
      positions_.push_back(start + span * ((gate + 0.5F) / gates));
      sides_.push_back(portal);
    }
  }
}

void Gates::list_by_polygon(std::uint32_t polygon_count) {
  const auto for_each_side = [&](auto&& visit) {
    for (std::uint32_t gate = 0; gate < count(); ++gate) {
      for (const std::uint32_t polygon : sides_[gate].polygon) {
        if (polygon != kNoPolygon) visit(gate, polygon);
      }
    }
  };
  first_listed_.assign(polygon_count + 1, 0);
  for_each_side([&](std::uint32_t, std::uint32_t polygon) { ++first_listed_[polygon]; });
  std::partial_sum(first_listed_.begin(), first_listed_.end(), first_listed_.begin());
  listed_.resize(first_listed_.back());
  for_each_side(
      [&](std::uint32_t gate, std::uint32_t polygon) { listed_[--first_listed_[polygon]] = gate; });
}

void Gates::follow(std::span<const std::uint32_t> path, std::uint32_t goal_polygon,
                   Corridor& corridor) const {
  for (std::size_t at = 0; at < path.size(); ++at) {
    const Sides& gate = sides_[path[at]];
    const std::uint32_t here = corridor.last_polygon();
    const bool is_last = at + 1 == path.size();
    // A path may touch a portal and stay on the same side of it.
    if (is_last ? here == goal_polygon : sides_[path[at + 1]].touches(here)) continue;
    if (path[at] < first_link_gate_) {
      const int side = gate.polygon[0] == here ? 0 : 1;
      corridor.cross(gate.crossing[side], gate.polygon[1 - side]);
    } else if (!is_last) {
      corridor.cross(gate.crossing[0], sides_[path[at + 1]].polygon[0]);
    }
  }
}

std::size_t Gates::memory_bytes() const {
  return count() * (sizeof(glm::vec3) + sizeof(Sides)) +
         (first_listed_.size() + listed_.size()) * sizeof(std::uint32_t);
}

}  // namespace townsfolk::nav
