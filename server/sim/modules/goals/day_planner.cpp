#include "server/sim/modules/goals/day_planner.h"

#include <algorithm>
#include <atomic>

#include "server/sim/modules/goals/hours_watch.h"
#include "server/world/rules/plan_day.h"

namespace townsfolk::sim {

learning::DayPlan DayPlanner::plan_one(Slot npc, const GoalState& state, learning::Outlook outlook,
                                       Worker& worker) const {
  const int minute = state.minute_at(goals_, town_.now());
  const PlaceId home = town_.roster.home(npc);
  worker.walks.set_walker({home, town_.roster.speed_m_s(npc), town_.position(npc),
                           reservations_.room_of({npc}), town_.roster.group_of(npc).body_kind});
  learning::PlanRequest request = goals_.request_for(
      town_.world.seed, town_.roster.id_of(npc), state.day,
      {.attributes = attributes_.of(npc),
       .site = minute < 0 ? home : world::Walks::kHere,
       .minute = static_cast<std::int16_t>(std::clamp(minute, 0, goals_.rules.day_minutes)),
       .place = state.place,
       .previous = state.previous,
       .days_left = state.days_left()},
      state.targets);
  request.full_places = state.full_places;
  request.full_until = state.full_until;
  request.outlook = std::move(outlook);
  return world::plan_day(goals_, {state.targets, state.history}, std::move(request), worker.planner,
                         worker.walks);
}

// An NPC that is not at one of the rules' places waits at home.
std::uint8_t DayPlanner::starting_place(Slot npc, const GoalState& state) const {
  const auto place = std::ranges::find(goals_.destinations, agenda_.row(npc).go);
  const bool has_place = place != goals_.destinations.end() &&
                         state.minute_at(goals_, town_.now()) >= 0 &&
                         reservations_.room_of({npc}) != world::kNoPlace;
  return has_place ? place - goals_.destinations.begin() : learning::kHomePlace;
}

std::uint64_t DayPlanner::plan(std::span<const std::pair<Slot, GoalState*>> batch) {
  // Conditions may be tested only on this thread.
  world::ActivityHours hours(town_.world, {});
  std::vector<learning::Outlook> outlooks;
  outlooks.reserve(batch.size());
  for (const auto& [npc, state] : batch) {
    hours.change_npc(conditions_of(conditions_, npc));
    const learning::Outlook& outlook =
        outlooks.emplace_back(hours.outlook(state->day, state->days_left()));
    state->hours_hash = outlook.empty() ? 0 : learning::hash_of(outlook.front());
  }
  std::atomic<std::uint64_t> work = hours.work();
  run_in_parallel(batch.size(), [&](std::size_t index) {
    std::unique_ptr<Worker>& worker = workers_.at(worker_index());
    if (!worker) worker = std::make_unique<Worker>(town_.world, goals_);
    const auto [npc, state] = batch[index];
    state->place = starting_place(npc, *state);
    learning::DayPlan day = plan_one(npc, *state, std::move(outlooks[index]), *worker);
    state->steps = std::move(day.steps);
    work += day.work;
  });
  return work;
}

void DayPlanner::follow_plan(Slot npc, const GoalState& state) {
  std::vector<world::PlannedRow> rows = goals_.rows_for(state.steps, state.place);
  // If the first row is still to come, the NPC waits until then.
  if (const int minute = state.minute_at(goals_, town_.now());
      minute >= 0 && minute < rows.front().minute) {
    rows.insert(rows.begin(), {minute, learning::kWaiting,
                               state.steps.empty() ? learning::kHomePlace : state.place});
  }
  auto planned = std::make_shared<world::Schedule>(world::Schedule{kPlannedScheduleName});
  planned->rows.reserve(rows.size());
  std::vector<schedule::RowTime> times;
  times.reserve(rows.size());
  for (const world::PlannedRow& row : rows) {
    times.push_back(planned->rows.emplace_back(goals_.to_row(town_.world, row, state.day)).time);
  }
  planned->timetable = {times, town_.world.clock.weekday_of_day_one};
  activities_.change_schedule(npc, std::move(planned));
}

}  // namespace townsfolk::sim
