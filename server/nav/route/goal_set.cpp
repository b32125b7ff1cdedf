#include "server/nav/route/goal_set.h"

#include <algorithm>

namespace townsfolk::nav {
namespace {

std::uint32_t polygon_of_goal(const GoalSet::Goal& goal) { return goal.point.polygon; }

}  // namespace

GoalSet::GoalSet(const PortalGraph& graph, std::vector<Goal> goals)
    : graph_(&graph), goals_(std::move(goals)) {
  std::ranges::stable_sort(goals_, {}, polygon_of_goal);
}

std::span<const GoalSet::Goal> GoalSet::goals_in(std::uint32_t polygon) const {
  return std::ranges::equal_range(goals_, polygon, {}, polygon_of_goal);
}

// Dijkstra's search, backwards from all goals at once.
void GoalSet::fill_table() {
  table_.assign(graph_->count(), {});
  Frontier frontier;
  const auto reach = [&](std::uint32_t node, glm::vec3 from, Nearest before) {
    if (table_[node].distance_m <= before.distance_m) return;
    before.distance_m += distance_between(from, graph_->position(node));
    if (before.distance_m >= table_[node].distance_m) return;
    table_[node] = before;
    frontier.push(before.distance_m, node);
  };
  for (const auto& [point, id] : goals_) {
    for (const std::uint32_t node : graph_->of(point.polygon)) reach(node, point.position, {0, id});
  }
  while (!frontier.empty()) {
    const float distance_m = frontier.lowest_cost();
    const std::uint32_t node = frontier.pop();
    if (distance_m > table_[node].distance_m) continue;
    const auto step_back = [&, here = table_[node]](std::uint32_t other) {
      reach(other, graph_->position(node), here);
    };
    graph_->for_each_neighbour(node, step_back);
    if (graph_->ends_link(node)) step_back(node - 1);
  }
}

GoalSet::Nearest GoalSet::look_up(const GroundPoint& from) const {
  Nearest best;
  for (const std::uint32_t node : graph_->of(from.polygon)) {
    const float first_m = distance_between(from.position, graph_->position(node));
    best = std::min(best, {first_m + table_[node].distance_m, table_[node].id});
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
  labels.restart(graph_->count());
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
  const auto least_m = [&](std::uint32_t node) {
    return labels[node].distance_m + (table_.empty() ? 0 : table_[node].distance_m);
  };
  const auto reach = [&](std::uint32_t node, glm::vec3 at, float walked_m) {
    if (labels[node].distance_m <= walked_m) return;
    if (labels.improve(node, walked_m + distance_between(at, graph_->position(node)), kNoNode)) {
      frontier.push(least_m(node), node);
    }
  };
  try_goals(from.polygon, from.position, 0);
  for (const std::uint32_t node : graph_->of(from.polygon)) reach(node, from.position, 0);
  while (frontier.lowest_cost() < best.distance_m && work < work_max) {
    const float cost = frontier.lowest_cost();
    const std::uint32_t node = frontier.pop();
    if (cost > least_m(node)) continue;
    ++work;
    const glm::vec3 at = graph_->position(node);
    const float walked_m = labels[node].distance_m;
    for (const std::uint32_t polygon : graph_->polygons(node)) try_goals(polygon, at, walked_m);
    graph_->for_each_neighbour(node, [&](std::uint32_t other) { reach(other, at, walked_m); });
    if (graph_->starts_link(node)) reach(node + 1, at, walked_m);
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
