#include "server/nav/level/bake/triangulation.h"

#include <absl/container/flat_hash_map.h>

#include <numeric>

namespace townsfolk::nav {

Triangulation::Triangulation(const std::vector<Exact>& points,
                             const std::vector<std::uint32_t>& corners)
    : origin_(corners.size(), kNone), twin_(corners.size(), kNone) {
  absl::flat_hash_map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> unpaired;
  for (std::uint32_t edge = 0; edge < corners.size(); ++edge) {
    if (const auto other = unpaired.extract({corners[next(edge)], corners[edge]})) {
      twin_[edge] = other.mapped();
      twin_[other.mapped()] = edge;
    } else {
      unpaired[{corners[edge], corners[next(edge)]}] = edge;
    }
  }
  // Each wall gets its own start vertex, so that ground which touches at one point stays separate.
  for (std::uint32_t wall = 0; wall < corners.size(); ++wall) {
    if (twin_[wall] != kNone) continue;
    for (std::uint32_t spoke = wall; spoke != kNone; spoke = twin_[previous(spoke)]) {
      origin_[spoke] = points_.size();
    }
    points_.push_back(points[corners[wall]]);
    wall_from_.push_back(wall);
  }
  before_.resize(points_.size());
  for (std::uint32_t vertex = 0; vertex < vertex_count(); ++vertex) before_[after(vertex)] = vertex;
}

void Triangulation::join(std::uint32_t edge, std::uint32_t other) {
  twin_[edge] = other;
  if (other == kNone) {
    wall_from_[origin_[edge]] = edge;
  } else {
    twin_[other] = edge;
  }
}

// Triangles (a, b, c) and (b, a, d) become (d, b, c) and (c, a, d).
void Triangulation::flip(std::uint32_t edge) {
  const std::uint32_t other = twin_[edge];
  const std::uint32_t beyond_ca = twin_[previous(edge)];
  const std::uint32_t beyond_db = twin_[previous(other)];
  origin_[edge] = origin_[previous(other)];
  origin_[other] = origin_[previous(edge)];
  join(edge, beyond_db);
  join(other, beyond_ca);
  join(previous(edge), previous(other));
}

bool Triangulation::is_delaunay(std::uint32_t edge) const {
  if (twin_[edge] == kNone) return true;
  const Exact a = start(edge);
  const Exact b = start(next(edge));
  const Exact c = start(previous(edge));
  const Exact d = start(previous(twin_[edge]));
  const auto lifted = [&](Exact p) {
    return __int128_t{(p.x - d.x) * (p.x - d.x) + (p.z - d.z) * (p.z - d.z)};
  };
  return lifted(a) * turn_of(d, b, c) + lifted(b) * turn_of(d, c, a) +
             lifted(c) * turn_of(d, a, b) <=
         0;
}

void Triangulation::make_delaunay() {
  std::vector<std::uint32_t> doubtful(edge_count());
  std::iota(doubtful.begin(), doubtful.end(), 0);
  while (!doubtful.empty()) {
    const std::uint32_t edge = doubtful.back();
    doubtful.pop_back();
    if (!has_edge(edge) || is_delaunay(edge)) continue;
    const std::uint32_t other = twin_[edge];
    flip(edge);
    doubtful.insert(doubtful.end(), {edge, next(edge), other, next(other)});
  }
}

bool Triangulation::can_cut_off(std::uint32_t vertex, double clearance) const {
  if (outline_turn(vertex) < 0 || after(after(vertex)) == before(vertex)) return false;
  const Exact from = point(before(vertex));
  const Exact to = point(after(vertex));
  const auto is_beside = [&](Exact p) {
    const auto along = [&](Exact end) {
      return (p.x - end.x) * (to.x - from.x) + (p.z - end.z) * (to.z - from.z);
    };
    return along(from) > 0 && along(to) < 0;
  };
  const auto crowds = [&](Exact p) {
    return is_beside(p) &&
           static_cast<double>(turn_of(from, to, p)) < clearance * length_of(from, to);
  };
  for (std::uint32_t spoke = wall_from_[vertex]; spoke != kNone; spoke = twin_[previous(spoke)]) {
    const std::uint32_t rim = next(spoke);
    if (twin_[spoke] != kNone && (turn_of(from, to, start(rim)) <= 0 || crowds(start(rim)))) {
      return false;
    }
    if (clearance > 0 && twin_[rim] != kNone && crowds(start(previous(twin_[rim])))) return false;
  }
  return true;
}

bool Triangulation::cut_off(std::uint32_t vertex, double clearance) {
  if (!can_cut_off(vertex, clearance)) return false;
  // Flip away the edges that meet at the vertex, until a single triangle holds it.
  while (twin_[previous(wall_from_[vertex])] != kNone) {
    std::uint32_t spoke = twin_[previous(wall_from_[vertex])];
    while (turn_of(start(previous(twin_[spoke])), start(next(spoke)), start(previous(spoke))) <=
           0) {
      spoke = twin_[previous(spoke)];
    }
    flip(spoke);
  }
  const std::uint32_t wall = wall_from_[vertex];
  before_[after(vertex)] = before_[vertex];
  join(twin_[next(wall)], kNone);
  wall_from_[vertex] = kNone;
  origin_[wall] = origin_[next(wall)] = origin_[previous(wall)] = kNone;
  return true;
}

}  // namespace townsfolk::nav
