#include "server/nav/level/bake/patches.h"

#include <absl/container/flat_hash_map.h>

#include <array>
#include <limits>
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
  // If so, `polygon` is the sliver's number.
  bool is_of_sliver = false;

  float height_at(glm::vec2 point) const {
    return start.y + (end.y - start.y) * nearest_fraction(xz(start), xz(end), point);
  }
  bool passes(glm::vec2 point) const {
    const glm::vec2 span = xz(end - start);
    return std::abs(xz_cross(span, point - xz(start))) <= kWeldM * xz_length(span);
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

// Returns the patch's edges, wound to the left.
std::vector<PatchEdge> edges_of_patch(const Patch& patch, std::uint32_t polygon) {
  std::vector<PatchEdge> edges;
  for (std::size_t at = patch.vertices.size(); at-- > 0;) {
    const Patch::Vertex& end = patch.vertices[at];
    const glm::vec3 start = patch.vertices[(at + 1) % patch.vertices.size()].position;
    if (xz(start) == xz(end.position)) continue;
    edges.push_back({start, end.position, polygon, patch.tile, end.starts_seam});
  }
  return edges;
}

// A sliver has no area when seen from above.
enum class PatchShape { kConvex, kSliver, kOther };

PatchShape shape_of(const Patch& patch) {
  const std::vector<PatchEdge> edges = edges_of_patch(patch, kNoPolygon);
  float inside_most_m = 0;
  float inside_least_m = 0;
  for (const PatchEdge& edge : edges) {
    const glm::vec2 span = xz(edge.end - edge.start);
    for (const PatchEdge& other : edges) {
      const float inside_m = xz_cross(span, xz(other.start - edge.start)) / xz_length(span);
      inside_most_m = std::max(inside_most_m, inside_m);
      inside_least_m = std::min(inside_least_m, inside_m);
    }
  }
  if (inside_least_m < -kWeldM) return PatchShape::kOther;
  return inside_most_m > kWeldM / 4 ? PatchShape::kConvex : PatchShape::kSliver;
}

// The part of a patch from one vertex round to another, closed by a new edge.
Patch part_of_patch(const Patch& patch, std::size_t first, std::size_t last) {
  Patch part = patch;
  part.vertices.clear();
  for (std::size_t at = first; at <= last; ++at) {
    part.vertices.push_back(patch.vertices[at % patch.vertices.size()]);
  }
  part.vertices.back().starts_seam = false;
  return part;
}

// Cuts a patch along diagonals into parts that are convex or slivers. Gives none if it crosses
// itself or is wound the wrong way. The search is short, as Detour's polygons have six vertices.
std::vector<Patch> convex_parts(const Patch& patch) {
  constexpr std::size_t kVerticesMax = 6;
  if (shape_of(patch) != PatchShape::kOther) return {patch};
  const std::size_t count = patch.vertices.size();
  for (std::size_t first = 0; first < count && count <= kVerticesMax; ++first) {
    for (std::size_t last = first + 2; last < count && last + 1 < first + count; ++last) {
      std::vector<Patch> parts = convex_parts(part_of_patch(patch, first, last));
      const std::vector<Patch> rest = convex_parts(part_of_patch(patch, last, first + count));
      if (parts.empty() || rest.empty()) continue;
      parts.insert(parts.end(), rest.begin(), rest.end());
      return parts;
    }
  }
  return {};
}

void open_between(PatchEdge& a, PatchEdge& b, glm::vec2 start, glm::vec2 end) {
  a.openings.push_back({start, end, b.polygon});
  b.openings.push_back({end, start, a.polygon});
}

// The edges of slivers, which are not in the mesh, and the edges of polygons that touch them.
class Slivers {
 public:
  void add(const Patch& patch) {
    const auto number = static_cast<std::uint32_t>(groups_.size());
    groups_.push_back(number);
    for (PatchEdge& edge : edges_of_patch(patch, number)) {
      edge.is_of_sliver = true;
      edges.push_back(std::move(edge));
    }
  }
  void touch(PatchEdge& sliver, PatchEdge& other) {
    if (other.is_of_sliver) {
      groups_[group_of(sliver.polygon)] = group_of(other.polygon);
    } else {
      touching_.emplace_back(sliver.polygon, &other);
    }
  }
  // Gives the edges round each group of slivers that touch each other. Where a group lies on a
  // tile's border, those edges become seams.
  std::map<std::uint32_t, std::vector<PatchEdge*>> edges_round_groups() {
    std::vector<bool> has_seam(groups_.size());
    for (const PatchEdge& edge : edges) {
      if (edge.is_seam) has_seam[group_of(edge.polygon)] = true;
    }
    std::map<std::uint32_t, std::vector<PatchEdge*>> round;
    for (const auto& [sliver, edge] : touching_) {
      edge->is_seam |= has_seam[group_of(sliver)];
      round[group_of(sliver)].push_back(edge);
    }
    return round;
  }

  std::vector<PatchEdge> edges;

 private:
  std::uint32_t group_of(std::uint32_t sliver) {
    while (groups_[sliver] != sliver) sliver = groups_[sliver] = groups_[groups_[sliver]];
    return sliver;
  }

  std::vector<std::uint32_t> groups_;
  std::vector<std::pair<std::uint32_t, PatchEdge*>> touching_;
};

void join_within_tiles(std::vector<PatchEdge>& edges, Slivers& slivers) {
  using Key = std::tuple<std::uint32_t, float, float, float, float, float, float>;
  const auto key = [](std::uint32_t tile, glm::vec3 a, glm::vec3 b) {
    return Key(tile, a.x, a.y, a.z, b.x, b.y, b.z);
  };
  absl::flat_hash_map<Key, PatchEdge*> unpaired;
  const auto pair = [&](PatchEdge& edge) {
    const auto other = unpaired.extract(key(edge.tile, edge.end, edge.start));
    if (!other) {
      unpaired[key(edge.tile, edge.start, edge.end)] = &edge;
    } else if (edge.is_of_sliver) {
      slivers.touch(edge, *other.mapped());
    } else {
      open_between(edge, *other.mapped(), xz(edge.start), xz(edge.end));
    }
  };
  std::ranges::for_each(edges, pair);
  std::ranges::for_each(slivers.edges, pair);
}

// Joins two edges on one line. `rising` runs up the axis, and `falling` runs down it.
void join_overlap(PatchEdge& rising, PatchEdge& falling, int axis, float climb_m) {
  const glm::vec2 start = xz(rising.start[axis] > falling.end[axis] ? rising.start : falling.end);
  const glm::vec2 end = xz(rising.end[axis] < falling.start[axis] ? rising.end : falling.start);
  const int along = axis / 2;
  if (start[along] >= end[along] || rising.polygon == falling.polygon) return;
  if (!rising.passes(start) || !rising.passes(end) || !falling.passes(start) ||
      !falling.passes(end)) {
    return;
  }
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

// Joins edges that lie on one line and face each other. `axis` is the one that the line mostly runs
// along: 0 for x and 2 for z.
void join_on_line(std::vector<PatchEdge*>& line, int axis, float climb_m) {
  const auto low = [&](const PatchEdge* edge) {
    return std::min(edge->start[axis], edge->end[axis]);
  };
  std::ranges::stable_sort(line, {}, low);
  for (auto first = line.begin(); first != line.end(); ++first) {
    PatchEdge& a = **first;
    const bool rises = a.start[axis] < a.end[axis];
    const float high = std::max(a.start[axis], a.end[axis]);
    for (auto second = first + 1; second != line.end() && low(*second) < high; ++second) {
      PatchEdge& b = **second;
      if (rises == (b.start[axis] < b.end[axis])) continue;
      join_overlap(rises ? a : b, rises ? b : a, axis, climb_m);
    }
  }
}

// Joins the seams that run along `axis`.
void join_seams(std::vector<PatchEdge>& edges, int axis, float climb_m) {
  const int across = 2 - axis;
  std::map<float, std::vector<PatchEdge*>> lines;
  for (PatchEdge& edge : edges) {
    if (edge.is_seam && edge.start[across] == edge.end[across]) {
      lines[edge.start[across]].push_back(&edge);
    }
  }
  for (auto& [position, seams] : lines) join_on_line(seams, axis, climb_m);
}

// Detour walks through a sliver whatever its heights are.
void join_across(Slivers& slivers) {
  for (auto& [group, round] : slivers.edges_round_groups()) {
    const glm::vec3 span = round.front()->end - round.front()->start;
    join_on_line(round, std::abs(span.x) >= std::abs(span.z) ? 0 : 2,
                 std::numeric_limits<float>::max());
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

MeshData stitch(std::vector<Patch> patches, float climb_m, std::size_t* left_out) {
  weld_axis(patches, 0);
  weld_axis(patches, 2);
  MeshData data;
  data.first_triangle = {0};
  std::vector<PatchEdge> edges;
  Slivers slivers;
  const auto add = [&](const Patch& patch, PatchShape shape) {
    if (shape == PatchShape::kSliver) return slivers.add(patch);
    const std::vector<PatchEdge> own = edges_of_patch(patch, data.first_triangle.size() - 1);
    edges.insert(edges.end(), own.begin(), own.end());
    if (!is_level(patch)) {
      data.triangles.insert(data.triangles.end(), patch.surface.begin(), patch.surface.end());
    }
    data.first_triangle.push_back(data.triangles.size());
    data.costs.push_back(patch.cost);
  };
  for (const Patch& patch : patches) {
    if (const PatchShape shape = shape_of(patch); shape != PatchShape::kOther) {
      add(patch, shape);
      continue;
    }
    const std::vector<Patch> parts = convex_parts(patch);
    for (const Patch& part : parts) add(part, shape_of(part));
    if (parts.empty() && left_out != nullptr) ++*left_out;
  }
  if (std::ranges::all_of(data.costs, [](float cost) { return cost == 1; })) data.costs.clear();
  join_within_tiles(edges, slivers);
  join_across(slivers);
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
