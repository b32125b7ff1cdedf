#include "server/world/rules/plan_day.h"

#include <algorithm>
#include <optional>

namespace townsfolk::world {
namespace {

// An NPC that met its targets at one of so many latest nightfalls tries a working day first.
constexpr std::size_t kRecentNightfalls = 3;
// Where work would cost a target, the search is repeated with these shares of the diligence.
constexpr std::array kDiligenceShares = {1.0F, 0.25F, 0.0F};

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
  request.kept.reset();
  if (!for_goal) return search();
  for_goal->work = work;
  return *std::move(for_goal);
}

}  // namespace townsfolk::world
