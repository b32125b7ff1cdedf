#include "server/nav/blocks/diversion.h"

#include <algorithm>
#include <glm/common.hpp>
#include <utility>

namespace townsfolk::nav {
namespace {

// A repaired section starts and ends at least this far from its block, and may be this much longer
// than before.
constexpr float kRepairReachM = 100;
constexpr int kExactViewsMax = 100;

}  // namespace

Search Diversion::find(const Router& router, const BlockedMesh& ground, const Request& request,
                       Route& route) {
  ground_ = &ground;
  route_ = &route;
  work_max_ = request.work_max;
  went_round_ = false;
  route.corners.assign(1, {request.from});
  route.work = 1;
  const Search result = plan_route(router, request);
  route.found = result == Search::kFound;
  if (!route.found) route.corners.clear();
  measure(route);
  return result;
}

Search Diversion::plan_route(const Router& router, const Request& request) {
  GroundPoint start = ground_->from_whole(request.from);
  if (ground_->is_blocked(start)) {
    const auto out = ground_->way_out(start, kUnreached, std::nullopt, route_->work);
    if (!out) return Search::kNoWay;
    const Search leaving = append_search(start, *out, kUnreached);
    if (leaving != Search::kFound) return leaving;
    start = *out;
  }
  const std::optional<GroundPoint> goal = shifted_goal(request, start);
  if (!goal || ground_->region(*goal) != ground_->region(start)) return Search::kNoWay;

  router.find(ground_->to_whole(start), ground_->to_whole(*goal), scratch_, usual_);
  route_->work += usual_.work;
  if (!usual_.found) return Search::kNoWay;
  const std::size_t corners_before = route_->corners.size();
  const Search repair = repair_usual_route();
  if (repair != Search::kNoWay) return repair;
  route_->corners.resize(corners_before);
  return append_search(start, *goal, kUnreached);
}

std::optional<GroundPoint> Diversion::shifted_goal(const Request& request,
                                                   const GroundPoint& start) {
  const GroundPoint goal = ground_->from_whole(request.to);
  if (!ground_->is_blocked(goal)) return goal;
  const auto out =
      ground_->shift_goal(goal, request.shift_max_m, ground_->region(start), route_->work);
  if (!out) return std::nullopt;
  const glm::vec2 outward = xz(out->position - goal.position);
  const float share = request.clearance_m / std::max(xz_length(outward), kCutToleranceM);
  return ground_->mesh().trace(*out, xz(out->position) + outward * share).end;
}

bool Diversion::is_obstructed(std::size_t leg) const {
  const Corner& end = usual_.corners[leg];
  if (end.by_link) return ground_->is_blocked(ground_->from_whole(end.point));
  return ground_->obstructs(near_, usual_.corners[leg - 1].point, end.point);
}

float Diversion::usual_leg_m(std::size_t leg) const {
  return distance_between(usual_.corners[leg - 1].point.position,
                          usual_.corners[leg].point.position);
}

Search Diversion::repair_usual_route() {
  const std::vector<Corner>& usual = usual_.corners;
  glm::vec2 low = xz(usual[0].point.position);
  glm::vec2 high = low;
  for (const Corner& corner : usual) {
    low = glm::min(low, xz(corner.point.position));
    high = glm::max(high, xz(corner.point.position));
  }
  ground_->find_near(low, high, near_);
  route_->work += near_.size() * usual.size() / 32;
  obstructed_.assign(usual.size(), false);
  for (std::size_t leg = 1; leg < usual.size(); ++leg) obstructed_[leg] = is_obstructed(leg);

  const std::size_t last = usual.size() - 1;
  const auto keep = [&](std::size_t after, std::size_t until) {
    for (std::size_t at = after + 1; at <= until; ++at) route_->corners.push_back(usual[at]);
  };
  std::size_t done = 0;
  for (std::size_t leg = 1; leg <= last; ++leg) {
    if (!obstructed_[leg]) continue;
    went_round_ = true;
    std::size_t first = leg - 1;
    float length_m = 0;
    for (; first > done && length_m < kRepairReachM; --first) length_m += usual_leg_m(first);
    length_m += usual_leg_m(leg);
    for (float clear_m = 0; leg < last && (clear_m < kRepairReachM || obstructed_[leg + 1]);) {
      length_m += usual_leg_m(++leg);
      clear_m = obstructed_[leg] ? 0 : clear_m + usual_leg_m(leg);
    }
    if (first == 0 && leg == last) return Search::kNoWay;
    const GroundPoint from = ground_->from_whole(usual[first].point);
    const GroundPoint to = ground_->from_whole(usual[leg].point);
    if (ground_->region(from) != ground_->region(to)) return Search::kNoWay;
    keep(done, first);
    const Search result = append_search(from, to, length_m + kRepairReachM);
    if (result != Search::kFound) return result;
    done = leg;
  }
  keep(done, last);
  return Search::kFound;
}

Search Diversion::append_search(const GroundPoint& from, const GroundPoint& to, float limit_m) {
  const Search result = ground_->mesh().has_costs() ? find_cheapest(from, to, limit_m)
                                                    : find_shortest(from, to, limit_m);
  if (result != Search::kFound) return result;
  for (Corner corner : std::span(stretch_.corners).subspan(1)) {
    corner.point = ground_->to_whole(corner.point);
    route_->corners.push_back(corner);
  }
  return result;
}

Search Diversion::find_cheapest(const GroundPoint& from, const GroundPoint& to, float limit_m) {
  // The limit is for ground that costs as much as the usual route's does on average.
  const float cost_max = limit_m == kUnreached ? limit_m : limit_m * usual_.cost / usual_.length_m;
  if (!cost_search_.run(ground_->mesh(), from, to, cost_max, work_max_, costed_, route_->work)) {
    return route_->work > work_max_ ? Search::kOutOfWork : Search::kNoWay;
  }
  stretch_.work = 0;
  costed_.string_pull(from, to, stretch_);
  route_->work += stretch_.work;
  return Search::kFound;
}

Search Diversion::find_shortest(const GroundPoint& from, const GroundPoint& to, float limit_m) {
  const Mesh& mesh = ground_->mesh();
  const Search result = portals_.run(mesh, from, to, limit_m, work_max_, corridor_, route_->work);
  if (result != Search::kFound) return result;
  stretch_.work = alternative_.work = 0;
  corridor_.string_pull(mesh, from, to, stretch_);
  corridor_.restart(from.polygon);
  if (stretch_.corners.size() > 2 &&
      exact_.extend(mesh, xz(from.position), to, stretch_.length_m * 0.99F, kExactViewsMax,
                    corridor_, route_->work)) {
    corridor_.string_pull(mesh, from, to, alternative_);
    if (alternative_.length_m < stretch_.length_m) std::swap(stretch_, alternative_);
  }
  route_->work += stretch_.work + alternative_.work;
  return result;
}

}  // namespace townsfolk::nav
