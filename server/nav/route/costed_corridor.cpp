#include "server/nav/route/costed_corridor.h"

#include <utility>

namespace townsfolk::nav {
namespace {

constexpr int kPullRoundsMax = 3;
constexpr int kSweepsPerRound = 2;
// The rounds end once no crossing moves by more than this share of the straight distance.
constexpr float kSettledShare = 0.02F;
// While a crossing may still move, it keeps this far from its border's ends. The funnel then
// reports a turn at such an end, which holds the crossing there.
constexpr float kBorderEndM = 0.01F;

// One end of a walk over a border: how far it is along the border, and how far from it.
struct BorderSide {
  float along_m;
  float away_m;
  float cost;
};

// Returns the point along a border at which a walk between two sides is cheapest. It solves Snell's
// law for the tangent on the cheap side, with Newton's method from below.
float cheapest_crossing_m(BorderSide costly, BorderSide cheap) {
  if (costly.cost < cheap.cost) std::swap(costly, cheap);
  const float ratio = cheap.cost / costly.cost;
  const float rest = std::max(1 - ratio * ratio, 1e-6F);
  const float span_m = std::abs(cheap.along_m - costly.along_m);
  const float cheap_m = std::max(cheap.away_m, 1e-3F);
  const float costly_m = costly.away_m * ratio;
  float tangent =
      std::max(span_m / (cheap_m + costly_m), (span_m - costly_m / std::sqrt(rest)) / cheap_m);
  float shrink = 1 / std::sqrt(1 + rest * tangent * tangent);
  for (int step = 0; step < 2; ++step) {
    tangent += (span_m - (cheap_m + costly_m * shrink) * tangent) /
               (cheap_m + costly_m * shrink * shrink * shrink);
    shrink = 1 / std::sqrt(1 + rest * tangent * tangent);
  }
  return costly.along_m +
         std::copysign(costly_m * shrink * tangent, cheap.along_m - costly.along_m);
}

float within_border_m(float at_m, float width_m) {
  const float end_m = std::min(kBorderEndM, width_m / 2);
  return std::clamp(at_m, end_m, width_m - end_m);
}

// Merges each turn with the one before it, if they are at one point.
void drop_repeated_corners(std::vector<Corner>& corners) {
  std::size_t kept = 0;
  for (std::size_t at = 1; at < corners.size(); ++at) {
    const glm::vec2 leg = xz(corners[at].point.position - corners[kept].point.position);
    if (kept == 0 || at + 1 == corners.size() || corners[at].by_link || corners[kept].by_link ||
        xz_dot(leg, leg) > 1e-6F) {
      corners[++kept] = corners[at];
    } else {
      corners[kept].point = corners[at].point;
    }
  }
  corners.resize(kept + 1);
}

}  // namespace

void CostedCorridor::restart(const Mesh& mesh, std::uint32_t polygon) {
  mesh_ = &mesh;
  corridor_.restart(polygon);
  breaks_.clear();
}

void CostedCorridor::cross(Crossing crossing, std::uint32_t into, glm::vec2 near) {
  const float cost = mesh_->cost(last_polygon());
  if (!crossing.is_link() && mesh_->cost(into) == cost) return corridor_.cross(crossing, into);
  Break& added = breaks_.emplace_back(
      Break{crossing, static_cast<std::uint32_t>(corridor_.size()), into, cost});
  corridor_.append(crossing, into);
  if (crossing.is_link()) return;
  added.start = mesh_->data().edges[crossing.start].start;
  const glm::vec2 span = mesh_->data().edges[crossing.end].start - added.start;
  added.width_m = xz_length(span);
  added.direction = span / std::max(added.width_m, 1e-6F);
  added.at_m = within_border_m(xz_dot(near - added.start, added.direction), added.width_m);
}

void CostedCorridor::pull_sections(const GroundPoint& from, const GroundPoint& to, Route& route) {
  std::vector<Corner>& corners = route.corners;
  corners.assign(1, {from});
  std::size_t first = 0;
  const auto pull = [&](std::size_t end, const GroundPoint& goal, float cost) {
    const std::size_t known = corners.size();
    corridor_.string_pull_section(*mesh_, std::exchange(first, end + 1), end, goal, route);
    for (Corner& corner : std::span(corners).subspan(known)) corner.ground_cost = cost;
  };
  for (Break& next : breaks_) {
    if (next.crossing.is_link()) {
      const Link& link = mesh_->links()[next.crossing.start];
      pull(next.index, link.from, next.cost_before);
      corners.push_back({link.to, true, next.cost_before});
    } else {
      pull(next.index, mesh_->ground(next.into, next.point()), next.cost_before);
      next.corner = corners.size() - 1;
    }
  }
  pull(corridor_.size(), to, mesh_->cost(to.polygon));
  route.work += corridor_.size() / 2 + 1;
}

// Moves each crossing to the best point between the corners beside it. Returns the longest move.
float CostedCorridor::move_crossings(Route& route) {
  float longest_m = 0;
  for (Break& border : breaks_) {
    if (border.crossing.is_link()) continue;
    const auto side = [&](std::uint32_t corner, float cost) {
      const glm::vec2 offset = xz(route.corners[corner].point.position) - border.start;
      return BorderSide{xz_dot(border.direction, offset),
                        std::abs(xz_cross(border.direction, offset)), cost};
    };
    const float best_m =
        within_border_m(cheapest_crossing_m(side(border.corner - 1, border.cost_before),
                                            side(border.corner + 1, mesh_->cost(border.into))),
                        border.width_m);
    longest_m = std::max(longest_m, std::abs(best_m - std::exchange(border.at_m, best_m)));
    glm::vec3& position = route.corners[border.corner].point.position;
    position = {border.point().x, position.y, border.point().y};
  }
  route.work += breaks_.size() / 2;
  return longest_m;
}

void CostedCorridor::string_pull(const GroundPoint& from, const GroundPoint& to, Route& route) {
  const float settled_m = kSettledShare * distance_between(from.position, to.position);
  for (int round = 0; round < kPullRoundsMax && !breaks_.empty(); ++round) {
    pull_sections(from, to, route);
    if (move_crossings(route) < settled_m) break;
    for (int sweep = 1; sweep < kSweepsPerRound; ++sweep) move_crossings(route);
  }
  for (Break& border : breaks_) {
    if (border.at_m < 2 * kBorderEndM) border.at_m = 0;
    if (border.at_m > border.width_m - 2 * kBorderEndM) border.at_m = border.width_m;
  }
  pull_sections(from, to, route);
  drop_repeated_corners(route.corners);
  route.found = true;
  measure(route);
}

}  // namespace townsfolk::nav
