#include "server/nav/level/bake/triangulation.h"

#include <utility>

namespace townsfolk::nav {

Triangulation::Triangulation(const std::vector<Exact>& points,
                             const std::vector<std::uint32_t>& corners, std::vector<float> costs)
    : origin_(corners.size(), kNone), twin_(corners.size(), kNone), costs_(std::move(costs)) {
  // The edges so far that leave each point, as linked lists.
  std::vector<std::uint32_t> last_from(points.size(), kNone);
  std::vector<std::uint32_t> earlier(corners.size());
  for (std::uint32_t edge = 0; edge < corners.size(); ++edge) {
    std::uint32_t other = last_from[corners[next(edge)]];
    while (other != kNone && corners[next(other)] != corners[edge]) other = earlier[other];
    join(edge, other);
    if (other == kNone) earlier[edge] = std::exchange(last_from[corners[edge]], edge);
  }
  points_.reserve(points.size());
  wall_from_.reserve(points.size());
  before_.reserve(points.size());
  // Each wall gets its own start vertex, so that ground which touches at one point stays separate.
  for (std::uint32_t wall = 0; wall < corners.size(); ++wall) {
    if (twin_[wall] == kNone) add_vertex(points[corners[wall]], wall);
  }
  for (std::uint32_t edge = 0; edge < corners.size(); ++edge) {
    if (origin_[edge] == kNone && cost(edge) < cost(twin_[edge])) {
      add_vertex(points[corners[edge]], edge);
    }
  }
  for (std::uint32_t spoke : wall_from_) {
    while (next_spoke(spoke) != kNone) spoke = next_spoke(spoke);
    before_.push_back(origin_[previous(spoke)]);
  }
}

void Triangulation::add_vertex(Exact point, std::uint32_t outline) {
  int outlines = twin_[outline] == kNone ? 1 : 0;
  for (std::uint32_t spoke = outline; spoke != kNone && origin_[spoke] == kNone;
       spoke = twin_[previous(spoke)]) {
    origin_[spoke] = points_.size();
    outlines += is_outline(spoke) ? 1 : 0;
  }
  points_.push_back(point);
  wall_from_.push_back(outline);
  is_junction_.push_back(outlines > 2);
}

void Triangulation::join(std::uint32_t edge, std::uint32_t other) {
  twin_[edge] = other;
  if (other != kNone) twin_[other] = edge;
}

// Puts a half-edge in the place of another.
void Triangulation::take_over(std::uint32_t edge, std::uint32_t old) {
  origin_[edge] = origin_[old];
  if (wall_from_[origin_[old]] == old) wall_from_[origin_[old]] = edge;
  join(edge, twin_[old]);
}

void Triangulation::remove_triangle(std::uint32_t edge) {
  origin_[edge] = origin_[next(edge)] = origin_[previous(edge)] = kNone;
}

// Triangles (a, b, c) and (b, a, d) become (d, b, c) and (c, a, d).
void Triangulation::flip(std::uint32_t edge) {
  const std::uint32_t other = twin_[edge];
  take_over(edge, previous(other));
  take_over(other, previous(edge));
  join(previous(edge), previous(other));
}

bool Triangulation::is_delaunay(std::uint32_t edge) const {
  if (is_outline(edge)) return true;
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
  std::vector<std::uint32_t> doubtful;
  for (std::uint32_t unseen = edge_count(); unseen > 0 || !doubtful.empty();) {
    if (doubtful.empty()) doubtful.push_back(--unseen);
    const std::uint32_t edge = doubtful.back();
    doubtful.pop_back();
    if (!has_edge(edge) || is_delaunay(edge)) continue;
    const std::uint32_t other = twin_[edge];
    flip(edge);
    doubtful.insert(doubtful.end(), {edge, next(edge), other, next(other)});
  }
}

bool Triangulation::can_cut_off(std::uint32_t vertex, double clearance) const {
  const std::uint32_t first = wall_from_[vertex];
  if (is_junction_[vertex] || outline_turn(vertex) < 0) return false;
  if (next_spoke(first) == kNone && is_outline(next(first))) return false;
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
  for (std::uint32_t spoke = first; spoke != kNone; spoke = next_spoke(spoke)) {
    const std::uint32_t rim = next(spoke);
    if (spoke != first && (turn_of(from, to, start(rim)) <= 0 || crowds(start(rim)))) {
      return false;
    }
    if (clearance > 0 && !is_outline(rim) && crowds(start(previous(twin_[rim])))) return false;
  }
  return true;
}

bool Triangulation::cut_off(std::uint32_t vertex, double clearance) {
  if (!can_cut_off(vertex, clearance)) return false;
  // Flip away the edges that meet at the vertex, until a single triangle holds it.
  while (next_spoke(wall_from_[vertex]) != kNone) {
    std::uint32_t spoke = next_spoke(wall_from_[vertex]);
    while (turn_of(start(previous(twin_[spoke])), start(next(spoke)), start(previous(spoke))) <=
           0) {
      spoke = twin_[previous(spoke)];
    }
    flip(spoke);
  }
  const std::uint32_t wall = std::exchange(wall_from_[vertex], kNone);
  const std::uint32_t straight = twin_[next(wall)];
  const std::uint32_t from = before_[vertex];
  const std::uint32_t to = origin_[next(wall)];
  // A junction's neighbours may be on any of its outlines.
  if (before_[to] == vertex) before_[to] = from;
  if (before_[from] == vertex) before_[from] = to;
  if (wall_from_[from] == previous(wall)) wall_from_[from] = straight;
  if (twin_[wall] == kNone) {
    join(straight, kNone);
    remove_triangle(wall);
  } else {
    costs_[wall / 3] = cost(twin_[wall]);
    remove_inner_vertex(wall);
  }
  return true;
}

// Removes the spoke's start, at which no outline meets. Its edges are flipped away until three are
// left.
void Triangulation::remove_inner_vertex(std::uint32_t spoke) {
  const Exact centre = start(spoke);
  while (next_spoke(next_spoke(next_spoke(spoke))) != spoke) {
    const Exact right = start(previous(twin_[spoke]));
    const Exact left = start(previous(spoke));
    const std::uint32_t behind = next(twin_[spoke]);
    if (turn_of(right, start(next(spoke)), left) > 0 && turn_of(centre, right, left) >= 0) {
      flip(spoke);
    }
    spoke = behind;
  }
  const std::uint32_t second = next_spoke(spoke);
  const std::uint32_t third = next_spoke(second);
  take_over(previous(spoke), next(second));
  take_over(spoke, next(third));
  remove_triangle(second);
  remove_triangle(third);
}

}  // namespace townsfolk::nav
