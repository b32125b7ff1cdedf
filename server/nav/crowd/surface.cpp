#include "server/nav/crowd/surface.h"

#include <cmath>

#include "server/nav/blocks/diversion.h"

namespace townsfolk::nav {
namespace {

constexpr float kAnyDistanceM = 16 * kLevelExtentMaxM;
// Two bakes of a level may draw the same wall this far apart.
constexpr float kBakeErrorM = 0.3F;
// In the corner of a room, a body stands this many times its extra radius further out.
constexpr float kCornerShift = 1.5F;
constexpr std::uint32_t kComponentsTriedMax = 4;

}  // namespace

Surface::Surface(const Router& usual, const BodyKind& kind, bool has_small_bodies)
    : mesh_(&(kind.router != nullptr ? *kind.router : usual).mesh()),
      whole_(mesh_),
      level_(&usual.mesh()),
      kind_(kind),
      keeps_level_points_(is_usual_size() && !has_small_bodies) {
  if (kind_.router == nullptr) kind_.router = &usual;
}

GroundPoint Surface::with_level_polygon(const GroundPoint& point) const {
  return {point.position, level_->nearest(point.position, kAnyDistanceM).value().polygon};
}

GroundPoint Surface::nearest_to(const GroundPoint& point) const {
  if (is_usual_size() && level_->contains(point.polygon, xz(point.position))) return point;
  const GroundPoint nearest = whole_->nearest(point.position, kAnyDistanceM).value();
  const auto is_joined = [&](const GroundPoint& other) {
    return level_->component(with_level_polygon(other).polygon) == level_->component(point.polygon);
  };
  if (kind_.radius_m <= kBodyRadiusM || xz(nearest.position) == xz(point.position) ||
      is_joined(nearest))
    return nearest;
  // The nearest room for a wide body is on ground from which no way leads here.
  for (std::uint32_t part = 0; part < std::min(whole_->component_count(), kComponentsTriedMax);
       ++part) {
    const GroundPoint other = whole_->nearest(point.position, kAnyDistanceM, part).value();
    if (is_joined(other)) return other;
  }
  return nearest;
}

std::optional<GroundPoint> Surface::fit_wide_body(const GroundPoint& point, float within_m) const {
  const GroundPoint nearest = from_level(point);
  const float shift_max_m = within_m + kCornerShift * (kind_.radius_m - kBodyRadiusM) + kBakeErrorM;
  if (distance_between(point.position, nearest.position) > shift_max_m) return std::nullopt;
  // The nearest room may be on the other side of a wall.
  const GroundPoint reached = level_->slide(point, xz(nearest.position));
  if (xz_length(xz(reached.position - nearest.position)) > kBakeErrorM) return std::nullopt;
  return nearest;
}

bool Surface::may_reach(const GroundPoint& from, const GroundPoint& to, float within_m) const {
  const std::optional<GroundPoint> goal = fit(to, within_m);
  return goal && connects(from_level(from), *goal);
}

void Surface::find_open_route(const GroundPoint& from, const GroundPoint& to, float within_m,
                              Router::Scratch& scratch, Route& route) const {
  // The router finds no route to a point that has no polygon.
  router().find(from_level(from), fit(to, within_m).value_or(GroundPoint()), scratch, route);
}

MeasuredWalk Surface::measure_walk(const GroundPoint& from, const GroundPoint& to, float within_m,
                                   std::uint32_t work_max) const {
  thread_local Router::Scratch scratch;
  thread_local Diversion diversion;
  thread_local Route route;
  const std::optional<GroundPoint> goal = fit(to, within_m);
  if (!goal) return {};
  if (blocks_ == nullptr) {
    router().find(from_level(from), *goal, scratch, route);
  } else {
    diversion.find(router(), *blocks_,
                   {.from = from_level(from),
                    .to = *goal,
                    .shift_max_m = kGoalShiftMaxM,
                    .work_max = work_max},
                   route);
  }
  return {route.found ? route.length_m : INFINITY, route.work,
          blocks_ != nullptr && diversion.went_round()};
}

bool Surface::connects(const GroundPoint& whole_from, const GroundPoint& whole_to) const {
  if (whole_->component(whole_from.polygon) != whole_->component(whole_to.polygon) &&
      whole_->links().empty()) {
    return false;
  }
  if (blocks_ == nullptr) return true;
  std::uint32_t work = 0;
  std::optional<GroundPoint> from = blocks_->from_whole(whole_from);
  if (blocks_->is_blocked(*from)) from = blocks_->way_out(*from, INFINITY, std::nullopt, work);
  if (!from) return false;
  const GroundPoint to = blocks_->from_whole(whole_to);
  if (!blocks_->is_blocked(to)) return blocks_->region(to) == blocks_->region(*from);
  return blocks_->shift_goal(to, kGoalShiftMaxM, blocks_->region(*from), work).has_value();
}

}  // namespace townsfolk::nav
