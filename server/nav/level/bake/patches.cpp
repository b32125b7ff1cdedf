#include "server/nav/level/bake/patches.h"

#include <absl/container/flat_hash_map.h>

#include <array>
#include <map>
#include <tuple>

namespace townsfolk::nav {
namespace {

// Each tile rounds its coordinates in its own way. This is well under any voxel.
constexpr float kWeldM = 0.004F;

// A section of an edge that leads into another polygon.
struct Opening {
  glm::vec2 start;
  glm::vec2 end;
  std::uint32_t neighbour;
};

struct PatchEdge {
  glm::vec3 start;
  glm::vec3 end;
  std::uint32_t polygon;
  std::uint32_t tile;
  bool is_seam;
  std::vector<Opening> openings;

  float height_at(glm::vec2 point) const {
    return start.y + (end.y - start.y) * nearest_fraction(xz(start), xz(end), point);
  }
};

void weld_axis(std::vector<Patch>& patches, int axis) {
  std::vector<float*> values;
  for (Patch& patch : patches) {
    for (Patch::Vertex& vertex : patch.vertices) values.push_back(&vertex.position[axis]);
  }
  std::ranges::sort(values, {}, [](const float* value) { return *value; });
  for (std::size_t at = 1; at < values.size(); ++at) {
    if (*values[at] - *values[at - 1] < kWeldM) *values[at] = *values[at - 1];
  }
}

// Returns the patch's edges, wound to the left, or none if it is not convex.
std::vector<PatchEdge> edges_of_patch(const Patch& patch, std::uint32_t polygon) {
  std::vector<PatchEdge> edges;
  for (std::size_t at = patch.vertices.size(); at-- > 0;) {
    const Patch::Vertex& end = patch.vertices[at];
    const glm::vec3 start = patch.vertices[(at + 1) % patch.vertices.size()].position;
    if (xz(start) == xz(end.position)) continue;
    edges.push_back({start, end.position, polygon, patch.tile, end.starts_seam});
  }
  bool has_area = false;
  for (const PatchEdge& edge : edges) {
    const glm::vec2 span = xz(edge.end - edge.start);
    for (const PatchEdge& other : edges) {
      const float inside_m = xz_cross(span, xz(other.start - edge.start)) / xz_length(span);
      if (inside_m < -kWeldM) return {};
      has_area |= inside_m > kWeldM / 4;
    }
  }
  return has_area ? edges : std::vector<PatchEdge>();
}

void open_between(PatchEdge& a, PatchEdge& b, glm::vec2 start, glm::vec2 end) {
  a.openings.push_back({start, end, b.polygon});
  b.openings.push_back({end, start, a.polygon});
}

void join_within_tiles(std::vector<PatchEdge>& edges) {
  using Key = std::tuple<std::uint32_t, float, float, float, float, float, float>;
  const auto key = [](std::uint32_t tile, glm::vec3 a, glm::vec3 b) {
    return Key(tile, a.x, a.y, a.z, b.x, b.y, b.z);
  };
  absl::flat_hash_map<Key, PatchEdge*> unpaired;
  for (PatchEdge& edge : edges) {
    if (const auto other = unpaired.extract(key(edge.tile, edge.end, edge.start))) {
      open_between(edge, *other.mapped(), xz(edge.start), xz(edge.end));
    } else {
      unpaired[key(edge.tile, edge.start, edge.end)] = &edge;
    }
  }
}

// Joins two seams on one line. `rising` runs up the axis, and `falling` runs down it.
void join_overlap(PatchEdge& rising, PatchEdge& falling, int axis, float climb_m) {
  const glm::vec2 start = xz(rising.start[axis] > falling.end[axis] ? rising.start : falling.end);
  const glm::vec2 end = xz(rising.end[axis] < falling.start[axis] ? rising.end : falling.start);
  const int along = axis / 2;
  if (start[along] >= end[along]) return;
  // Edges are straight where the ground is not, so one end that agrees is enough, as in Detour.
  const float step_at_start = rising.height_at(start) - falling.height_at(start);
  const float step_at_end = rising.height_at(end) - falling.height_at(end);
  if (step_at_start * step_at_end > 0 &&
      std::min(std::abs(step_at_start), std::abs(step_at_end)) > climb_m) {
    return;
  }
  const auto is_in_the_way = [&](const Opening& taken) {
    return std::min(taken.start[along], taken.end[along]) < end[along] &&
           std::max(taken.start[along], taken.end[along]) > start[along];
  };
  if (std::ranges::none_of(rising.openings, is_in_the_way) &&
      std::ranges::none_of(falling.openings, is_in_the_way)) {
    open_between(rising, falling, start, end);
  }
}

// Joins the seams that run along `axis`: 0 for x and 2 for z.
void join_seams(std::vector<PatchEdge>& edges, int axis, float climb_m) {
  const int across = 2 - axis;
  std::map<float, std::vector<PatchEdge*>> lines;
  for (PatchEdge& edge : edges) {
    if (edge.is_seam && edge.start[across] == edge.end[across]) {
      lines[edge.start[across]].push_back(&edge);
    }
  }
  const auto low = [&](const PatchEdge* edge) {
    return std::min(edge->start[axis], edge->end[axis]);
  };
  for (auto& [position, seams] : lines) {
    std::ranges::stable_sort(seams, {}, low);
    for (auto first = seams.begin(); first != seams.end(); ++first) {
      PatchEdge& a = **first;
      const bool rises = a.start[axis] < a.end[axis];
      const float high = std::max(a.start[axis], a.end[axis]);
      for (auto second = first + 1; second != seams.end() && low(*second) < high; ++second) {
        PatchEdge& b = **second;
        if (rises == (b.start[axis] < b.end[axis])) continue;
        join_overlap(rises ? a : b, rises ? b : a, axis, climb_m);
      }
    }
  }
}

void append_split(PatchEdge& edge, std::vector<Edge>& out) {
  std::ranges::sort(edge.openings, {}, [&](const Opening& opening) {
    return xz_length(opening.start - xz(edge.start));
  });
  glm::vec2 reached = xz(edge.start);
  const auto extend_to = [&](glm::vec2 point, std::uint32_t neighbour) {
    if (point != reached) out.push_back({reached, edge.height_at(reached), neighbour});
    reached = point;
  };
  for (const Opening& opening : edge.openings) {
    extend_to(opening.start, kNoPolygon);
    extend_to(opening.end, opening.neighbour);
  }
  extend_to(xz(edge.end), kNoPolygon);
}

bool is_level(const Patch& patch) {
  const float height = patch.vertices.front().position.y;
  return std::ranges::all_of(patch.surface, [&](const Triangle& triangle) {
    return triangle[0].y == height && triangle[1].y == height && triangle[2].y == height;
  });
}

}  // namespace

MeshData stitch(std::vector<Patch> patches, float climb_m) {
  weld_axis(patches, 0);
  weld_axis(patches, 2);
  MeshData data;
  data.first_triangle = {0};
  std::vector<PatchEdge> edges;
  for (const Patch& patch : patches) {
    const std::vector<PatchEdge> own = edges_of_patch(patch, data.first_triangle.size() - 1);
    if (own.empty()) continue;
    edges.insert(edges.end(), own.begin(), own.end());
    if (!is_level(patch)) {
      data.triangles.insert(data.triangles.end(), patch.surface.begin(), patch.surface.end());
    }
    data.first_triangle.push_back(data.triangles.size());
    data.costs.push_back(patch.cost);
  }
  if (std::ranges::all_of(data.costs, [](float cost) { return cost == 1; })) data.costs.clear();
  join_within_tiles(edges);
  join_seams(edges, 0, climb_m);
  join_seams(edges, 2, climb_m);

  data.first_edge.resize(data.first_triangle.size());
  for (PatchEdge& edge : edges) {
    append_split(edge, data.edges);
    data.first_edge[edge.polygon + 1] = data.edges.size();
  }
  return data;
}

}  // namespace townsfolk::nav
