#include "server/nav/route/corridor.h"

namespace townsfolk::nav {
namespace {

// One side of the funnel: the portal's end that narrows it most so far.
struct FunnelSide {
  glm::vec2 reach{0, 0};  // From the apex. Zero while this side sets no limit.
  const Edge* vertex = nullptr;
  std::size_t crossing = 0;
};

bool lies_on_segment(glm::vec2 a, glm::vec2 b, glm::vec2 point) {
  const glm::vec2 offset = nearest_on_segment(a - point, b - point, {0, 0});
  return xz_dot(offset, offset) < 1e-6F;
}

}  // namespace

// The funnel algorithm.
void Corridor::string_pull_section(const Mesh& mesh, std::size_t first, std::size_t end,
                                   const GroundPoint& goal, Route& route) const {
  const Edge* edges = mesh.data().edges.data();
  const Edge goal_vertex{xz(goal.position), goal.position.y, kNoPolygon};
  const auto right_of = [&](std::size_t at) {
    return at < end ? &edges[crossings_[at].start] : &goal_vertex;
  };
  const auto left_of = [&](std::size_t at) {
    return at < end ? &edges[crossings_[at].end] : &goal_vertex;
  };

  for (std::size_t at = first; at <= end;) {
    GroundPoint& corner = route.corners.back().point;
    const glm::vec2 apex = xz(corner.position);
    // Portals that the apex stands on are already passed. A turn belongs to the last of their
    // polygons, since that is where the walk goes on.
    while (at < end && lies_on_segment(right_of(at)->start, left_of(at)->start, apex)) ++at;
    if (route.corners.size() > 1 && !route.corners.back().by_link) corner.polygon = polygons_[at];

    FunnelSide right{right_of(at)->start - apex, right_of(at), at};
    FunnelSide left{left_of(at)->start - apex, left_of(at), at};
    const FunnelSide* turn = nullptr;
    for (++at; at <= end; ++at) {
      const glm::vec2 to_right = right_of(at)->start - apex;
      const glm::vec2 to_left = left_of(at)->start - apex;
      const bool right_narrows = xz_cross(right.reach, to_right) >= 0;
      const bool left_narrows = xz_cross(left.reach, to_left) <= 0;
      if (right_narrows && xz_cross(left.reach, to_right) > 0) turn = &left;
      if (left_narrows && xz_cross(right.reach, to_left) < 0) turn = &right;
      if (turn != nullptr) break;
      if (right_narrows) right = {to_right, right_of(at), at};
      if (left_narrows) left = {to_left, left_of(at), at};
    }
    if (turn == nullptr) break;
    at = turn->crossing + 1;
    route.corners.push_back({{turn->vertex->position(), polygons_[at]}});
  }
  route.corners.push_back({goal});
}

void Corridor::string_pull(const Mesh& mesh, const GroundPoint& from, const GroundPoint& to,
                           Route& route) const {
  route.corners.assign(1, {from});
  std::size_t first = 0;
  for (std::size_t at = 0; at < size(); ++at) {
    if (!crossings_[at].is_link()) continue;
    const Link& link = mesh.links()[crossings_[at].start];
    string_pull_section(mesh, first, at, link.from, route);
    route.corners.push_back({link.to, true});
    first = at + 1;
  }
  string_pull_section(mesh, first, size(), to, route);

  route.found = true;
  route.work += size() / 2 + 1;
  measure(route);
}

float Corridor::widest_portal_m(const Mesh& mesh) const {
  float squared = 0;
  for (const Crossing crossing : crossings_) {
    if (crossing.is_link()) continue;
    const glm::vec2 span =
        mesh.data().edges[crossing.end].start - mesh.data().edges[crossing.start].start;
    squared = std::max(squared, xz_dot(span, span));
  }
  return std::sqrt(squared);
}

}  // namespace townsfolk::nav
