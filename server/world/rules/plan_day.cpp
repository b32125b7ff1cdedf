#include "server/world/rules/plan_day.h"

#include <algorithm>
#include <optional>
#include <ranges>

namespace townsfolk::world {
namespace {

// An NPC that met its targets at one of so many latest nightfalls tries a working day first.
constexpr std::size_t kRecentNightfalls = 3;
// Where work would cost a target, the search is repeated with these shares of the diligence.
constexpr std::array kDiligenceShares = {1.0F, 0.25F, 0.0F};

// A working day aims one activity's effect inside each bound, so that a missed step costs no
// target.
learning::Bounds with_reserve(const learning::Rules& rules, learning::Bounds targets) {
  for (std::size_t i = 0; i < rules.attributes.size(); ++i) {
    const auto& [name, least, most, weight] = rules.attributes[i];
    const learning::Amount half_room =
        (std::min(targets.high[i], most) - std::max(targets.low[i], least)) / 2;
    const auto [fall, rise] = std::ranges::minmax(
        rules.activities | std::views::transform([i](const learning::Activity& activity) {
          return activity.effects[i];
        }));
    if (targets.low[i] > least) targets.low[i] += std::min(rise, half_room);
    if (targets.high[i] < most) targets.high[i] -= std::min(-fall, half_room);
  }
  return targets;
}

}  // namespace

learning::DayPlan plan_day(const GoalRules& goals, const GoalProgress& progress,
                           learning::PlanRequest request, learning::Planner& planner,
                           learning::Geography& geography) {
  const learning::Bounds kept = goals.with_tolerance(progress.targets);
  const auto meets = [&](const learning::Amounts& amounts) { return kept.admit(amounts); };
  std::uint32_t work = 0;
  const auto search = [&] {
    learning::DayPlan day = planner.plan(request, geography);
    day.work = work += day.work;
    return day;
  };
  const int days_left = request.now.days_left;
  const std::size_t recent = std::min(kRecentNightfalls, progress.history.size());
  std::optional<learning::DayPlan> for_goal;
  if (std::ranges::none_of(progress.history.last(recent), meets)) {
    for_goal = search();
    if (!meets(for_goal->nightfall.attributes)) return *std::move(for_goal);
  }

  // The targets of a working day are due tonight.
  const learning::Bounds goal_targets =
      std::exchange(request.targets, with_reserve(goals.rules, request.targets));
  request.now.days_left = 1;
  request.kept = kept;
  for (const float share : kDiligenceShares) {
    request.diligence = share * goals.diligence;
    learning::DayPlan day = search();
    day.nightfall.days_left = days_left;
    if (meets(day.nightfall.attributes)) return day;
    if (request.diligence == 0) break;
  }
  request.now.days_left = days_left;
  request.targets = goal_targets;
  request.kept.reset();
  if (!for_goal) return search();
  for_goal->work = work;
  return *std::move(for_goal);
}

}  // namespace townsfolk::world
