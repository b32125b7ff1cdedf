#include "server/nav/route/goal_set.h"

#include <algorithm>

namespace townsfolk::nav {
namespace {

std::uint32_t polygon_of_goal(const GoalSet::Goal& goal) { return goal.point.polygon; }

}  // namespace

GoalSet::GoalSet(const Gates& gates, std::vector<Goal> goals)
    : gates_(&gates), goals_(std::move(goals)) {
  std::ranges::stable_sort(goals_, {}, polygon_of_goal);
}

std::span<const GoalSet::Goal> GoalSet::goals_in(std::uint32_t polygon) const {
  return std::ranges::equal_range(goals_, polygon, {}, polygon_of_goal);
}

// Dijkstra's search, backwards from all goals at once.
void GoalSet::fill_table() {
  table_.assign(gates_->count(), {});
  Frontier frontier;
  const auto reach = [&](std::uint32_t gate, glm::vec3 from, Nearest before) {
    if (table_[gate].distance_m <= before.distance_m) return;
    before.distance_m += distance_between(from, gates_->position(gate));
    if (before.distance_m >= table_[gate].distance_m) return;
    table_[gate] = before;
    frontier.push(before.distance_m, gate);
  };
  for (const auto& [point, id] : goals_) {
    for (const std::uint32_t gate : gates_->of(point.polygon)) reach(gate, point.position, {0, id});
  }
  while (!frontier.empty()) {
    const float distance_m = frontier.lowest_cost();
    const std::uint32_t gate = frontier.pop();
    if (distance_m > table_[gate].distance_m) continue;
    const auto step_back = [&, here = table_[gate]](std::uint32_t other) {
      reach(other, gates_->position(gate), here);
    };
    gates_->for_each_neighbour(gate, step_back);
    if (gates_->ends_link(gate)) step_back(gate - 1);
  }
}

GoalSet::Nearest GoalSet::look_up(const GroundPoint& from) const {
  Nearest best;
  for (const std::uint32_t gate : gates_->of(from.polygon)) {
    const float first_m = distance_between(from.position, gates_->position(gate));
    best = std::min(best, {first_m + table_[gate].distance_m, table_[gate].id});
  }
  for (const auto& [point, id] : goals_in(from.polygon)) {
    best = std::min(best, {distance_between(from.position, point.position), id});
  }
  return best;
}

GoalSet::Nearest GoalSet::search(const GroundPoint& from,
                                 absl::FunctionRef<bool(std::uint32_t)> accepts,
                                 std::uint32_t work_max) const {
  thread_local Labels labels;
  thread_local Frontier frontier;
  labels.restart(gates_->count());
  frontier.clear();
  Nearest best;
  std::uint32_t work = 0;
  const auto try_goals = [&](std::uint32_t polygon, glm::vec3 at, float walked_m) {
    for (const auto& [point, id] : goals_in(polygon)) {
      const Nearest found{walked_m + distance_between(at, point.position), id};
      if (found < best && accepts(id)) best = found;
      ++work;
    }
  };
  // The table's distance is to the nearest goal of all, so it is never too long for A*.
  const auto least_m = [&](std::uint32_t gate) {
    return labels[gate].distance_m + (table_.empty() ? 0 : table_[gate].distance_m);
  };
  const auto reach = [&](std::uint32_t gate, glm::vec3 at, float walked_m) {
    if (labels[gate].distance_m <= walked_m) return;
    if (labels.improve(gate, walked_m + distance_between(at, gates_->position(gate)), kNoNode)) {
      frontier.push(least_m(gate), gate);
    }
  };
  try_goals(from.polygon, from.position, 0);
  for (const std::uint32_t gate : gates_->of(from.polygon)) reach(gate, from.position, 0);
  while (frontier.lowest_cost() < best.distance_m && work < work_max) {
    const float cost = frontier.lowest_cost();
    const std::uint32_t gate = frontier.pop();
    if (cost > least_m(gate)) continue;
    ++work;
    const glm::vec3 at = gates_->position(gate);
    const float walked_m = labels[gate].distance_m;
    for (const std::uint32_t polygon : gates_->polygons(gate)) try_goals(polygon, at, walked_m);
    gates_->for_each_neighbour(gate, [&](std::uint32_t other) { reach(other, at, walked_m); });
    if (gates_->starts_link(gate)) reach(gate + 1, at, walked_m);
  }
  return best;
}

std::optional<std::uint32_t> GoalSet::nearest(const GroundPoint& from,
                                              absl::FunctionRef<bool(std::uint32_t)> accepts,
                                              std::uint32_t work_max) const {
  Nearest best = table_.empty() ? Nearest{} : look_up(from);
  if (best.id == kNoNode || !accepts(best.id)) best = search(from, accepts, work_max);
  return best.id == kNoNode ? std::nullopt : std::optional(best.id);
}

}  // namespace townsfolk::nav
