#include "server/nav/route/cost_search.h"

#include <ranges>

namespace townsfolk::nav {
namespace {

// The radius of the dense disc, as a share of the distance between the ends.
constexpr float kDenseDiscShare = 0.8F;
constexpr float kExitsPerRadius = 6;
constexpr float kExitInsetM = 0.02F;

}  // namespace

bool CostSearch::run(const Mesh& mesh, const GroundPoint& from, const GroundPoint& to,
                     float cost_max, std::uint32_t work_max, CostedCorridor& corridor,
                     std::uint32_t& work) {
  mesh_ = &mesh;
  start_ = from;
  goal_ = to;
  centre_ = xz(from.position + to.position) / 2.0F;
  radius_m_ = std::max(kDenseDiscShare * xz_length(xz(to.position - from.position)), 0.5F);
  best_ = cost_max;
  last_ = kNoNode;
  ranges_.clear();
  reached_.restart(mesh.polygon_count());
  frontier_.clear();
  exits_.assign(1, {xz(from.position), 0, {}, from.polygon, 0});
  for (frontier_.push(0, 0); frontier_.lowest_cost() < best_;) {
    const std::uint32_t index = frontier_.pop();
    if (std::exchange(exits_[index].is_closed, true)) continue;
    expand(Exit(exits_[index]), index, work);
    if (work > work_max) return false;
  }
  if (last_ == kNoNode) return false;

  way_back_.clear();
  for (std::uint32_t at = last_; at != 0; at = exits_[at].parent) way_back_.push_back(at);
  corridor.restart(mesh, from.polygon);
  for (const std::uint32_t at : std::views::reverse(way_back_)) {
    corridor.cross(exits_[at].crossing, exits_[at].into, exits_[at].point);
  }
  return true;
}

// `entry` is a copy, because the list of exits may grow.
void CostSearch::expand(const Exit& entry, std::uint32_t index, std::uint32_t& work) {
  glm::vec2 point = entry.point;
  float cost = entry.cost;
  const float ground_cost = mesh_->cost(entry.into);
  // A path goes straight back only after a walk along the cheap side of a border.
  std::uint32_t behind = index == 0 ? kNoPolygon : exits_[entry.parent].into;
  if (entry.crossing.is_link()) {
    const Link& link = mesh_->links()[entry.crossing.start];
    cost += mesh_->cost(behind) * distance_between(link.from.position, link.to.position);
    point = xz(link.to.position);
    behind = kNoPolygon;
  }
  if (behind != kNoPolygon && mesh_->cost(behind) > ground_cost) behind = kNoPolygon;

  const float whole = cost + ground_cost * xz_length(xz(goal_.position) - point);
  if (entry.into == goal_.polygon && whole < best_) {
    best_ = whole;
    last_ = index;
  }
  const Range range = exits_of(entry.into);
  work += 1 + (range.end - range.first) / 16;
  for (std::uint32_t at = range.first; at < range.end; ++at) {
    Exit& exit = exits_[at];
    const float onward = cost + ground_cost * xz_length(exit.point - point);
    if (onward >= exit.cost || onward + exit.left >= best_) continue;
    if (exit.is_closed || exit.into == behind) continue;
    exit.cost = onward;
    exit.parent = index;
    frontier_.push(onward + exit.left, at);
  }
}

CostSearch::Range CostSearch::exits_of(std::uint32_t polygon) {
  if (!reached_.improve(polygon, 0, ranges_.size())) return ranges_[reached_[polygon].parent];
  const std::uint32_t first = exits_.size();
  const MeshData& data = mesh_->data();
  const std::uint32_t end = data.first_edge[polygon + 1];
  for (std::uint32_t edge = end - 1, next = data.first_edge[polygon]; next < end; edge = next++) {
    if (!data.edges[edge].is_wall()) add_portal({edge, next}, data.edges[edge].neighbour);
  }
  for (const Link& link : mesh_->links_from(polygon)) {
    const auto number = static_cast<std::uint32_t>(&link - mesh_->links().data());
    add_exit(xz(link.from.position), {number, Crossing::kLink}, link.to.polygon);
  }
  return ranges_.emplace_back(Range{first, static_cast<std::uint32_t>(exits_.size())});
}

// A portal gets an exit at each end, and evenly spaced ones within the disc. A route leaves costly
// ground by nearly the shortest way, so the points nearest to its two ends are exits too.
void CostSearch::add_portal(Crossing crossing, std::uint32_t into) {
  const glm::vec2 start = mesh_->data().edges[crossing.start].start;
  const glm::vec2 span = mesh_->data().edges[crossing.end].start - start;
  const float width_m = std::max(xz_length(span), 1e-6F);
  const glm::vec2 direction = span / width_m;
  const auto add = [&](float at_m) { add_exit(start + direction * at_m, crossing, into); };
  if (width_m < 4 * kExitInsetM) return add(width_m / 2);
  add(kExitInsetM);
  add(width_m - kExitInsetM);
  for (const GroundPoint* end : {&start_, &goal_}) {
    const glm::vec2 offset = xz(end->position) - start;
    const float foot_m = xz_dot(direction, offset);
    const bool is_near = std::abs(xz_cross(direction, offset)) < radius_m_ / 2;
    if (is_near && foot_m > 0 && foot_m < width_m &&
        mesh_->cost(end->polygon) > mesh_->least_cost())
      add(foot_m);
  }

  const float away_m = xz_cross(direction, centre_ - start);
  if (std::abs(away_m) >= radius_m_) return;
  const float half_m = std::sqrt(radius_m_ * radius_m_ - away_m * away_m);
  const float middle_m = xz_dot(direction, centre_ - start);
  const float low_m = std::max(middle_m - half_m, 0.0F);
  const float dense_m = std::min(middle_m + half_m, width_m) - low_m;
  const int steps = static_cast<int>(std::ceil(dense_m / radius_m_ * kExitsPerRadius));
  for (int step = 1; step < steps; ++step) add(low_m + dense_m * step / steps);
}

void CostSearch::add_exit(glm::vec2 point, Crossing crossing, std::uint32_t into) {
  const float left = mesh_->least_cost() * xz_length(xz(goal_.position) - point);
  if (left < best_) exits_.push_back({point, left, crossing, into});
}

}  // namespace townsfolk::nav
