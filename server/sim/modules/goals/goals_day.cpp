// An aspirant's way through its day: planning, each step, and nightfall.
#include <algorithm>
#include <utility>

#include "server/sim/activity/activities.h"
#include "server/sim/modules/goals/goals.h"

namespace townsfolk::sim {
namespace {

using Await = Aspirant::Await;

constexpr std::size_t kPlansPerTickMin = 8;
// Plans are spread over this much of the night, which leaves time to catch up.
constexpr double kPlanningShareOfNight = 0.75;
// A place that was full is tried again after this many steps.
constexpr int kShunnedSteps = 2;

std::int64_t night_ms(const learning::Rules& rules) {
  return schedule::kMsPerDay - std::int64_t{rules.day_minutes} * 60'000;
}

}  // namespace

void Goals::set_alarm(NpcId npc, const Aspirant& aspirant) {
  const auto at = [&](int minute) { return goals_.moment_of(aspirant.day, minute); };
  schedule::Moment due;
  switch (aspirant.await) {
    case Await::kPlan:
      alarms_.set(npc, Alarms::kOff);
      return;
    case Await::kLeaving:
      due = at(aspirant.steps.front().leaves);
      break;
    case Await::kHalfway:
      due = at((aspirant.steps.front().starts + aspirant.steps.front().ends) / 2);
      break;
    case Await::kEnd:
      due = at(aspirant.steps.front().ends);
      break;
    case Await::kNightfall:
      due = at(rules_.day_minutes);
      break;
    case Await::kNight:
      due.ms = at(0).ms - night_ms(rules_) +
               static_cast<std::int64_t>(kPlanningShareOfNight * town_.roster.lateness(npc) *
                                         static_cast<double>(night_ms(rules_)));
      break;
  }
  alarms_.set(npc, town_.calendar.first_tick_at_or_after(due));
}

void Goals::await(NpcId npc, Aspirant& aspirant, Await what) {
  aspirant.await = what;
  set_alarm(npc, aspirant);
}

// Meanwhile it goes on by its old schedule, for no effect.
void Goals::ask_for_plan(NpcId npc, Aspirant& aspirant, PlanCause cause) {
  if (aspirant.await == Await::kNight) apply(npc, rules_.overnight);
  aspirant.replan_because = cause;
  await(npc, aspirant, Await::kPlan);
  queue_.push_back(npc);
}

void Goals::await_next_step(NpcId npc, Aspirant& aspirant) {
  // Waiting has no effect and needs no place, so no alarm is spent on it.
  const auto busy = std::ranges::find_if(aspirant.steps, [](const learning::Step& step) {
    return step.activity != learning::kWaiting;
  });
  if (busy != aspirant.steps.begin()) aspirant.previous = learning::kWaiting;
  aspirant.steps.erase(aspirant.steps.begin(), busy);
  await(npc, aspirant, aspirant.steps.empty() ? Await::kNightfall : Await::kLeaving);
}

void Goals::shun_place(NpcId npc, Aspirant& aspirant) {
  const int minute = minute_now(aspirant);
  if (minute >= aspirant.full_until) aspirant.full_places = 0;
  aspirant.full_places |= 1U << rules_.activities[aspirant.steps.front().activity].place;
  aspirant.full_until = minute + kShunnedSteps * rules_.step_minutes();
  ask_for_plan(npc, aspirant, PlanCause::kPlaceFull);
}

void Goals::check_leaving(NpcId npc, Aspirant& aspirant) {
  const learning::Activity& activity = rules_.activities[aspirant.steps.front().activity];
  if (services_.activities.is_waiting(npc)) {
    shun_place(npc, aspirant);
  } else if (!activity.needs.admit(attributes_of(npc))) {
    ask_for_plan(npc, aspirant, PlanCause::kAttributesChanged);
  } else {
    await(npc, aspirant, Await::kHalfway);
  }
}

// A show or a chat is part of an interruptible activity. Being taken away for anything else is not.
void Goals::check_presence(NpcId npc, Aspirant& aspirant) {
  const Activities& errands = services_.activities;
  const Borrower borrower = errands.borrower_of(npc);
  const bool is_free = borrower == Borrower::kNobody || borrower == Borrower::kConversation ||
                       borrower == Borrower::kPlayer;
  // A show may have caught it within its place, before it got to its own spot there.
  const PlaceId seat = services_.seats.seat_of(npc);
  const bool watches_there = errands.is_spectator(npc) && seat != world::kNoPlace &&
                             nav::distance_between(town_.position(npc).position,
                                                   town_.world.places[seat].ground.position) <=
                                 town_.world.kind_of(seat).radius_m;
  if ((errands.has_arrived(npc) || watches_there) && is_free) {
    await(npc, aspirant, Await::kEnd);
    return;
  }
  ++steps_missed_;
  note(npc, "step_missed", {{"step", rules_.activities[aspirant.steps.front().activity].name}});
  if (errands.is_waiting(npc) || errands.is_stranded(npc)) {
    shun_place(npc, aspirant);
  } else {
    ask_for_plan(npc, aspirant, PlanCause::kMissed);
  }
}

void Goals::finish_step(NpcId npc, Aspirant& aspirant) {
  const std::uint8_t index = aspirant.steps.front().activity;
  const learning::Activity& activity = rules_.activities[index];
  apply(npc, activity.effects);
  ++steps_done_[index];
  note(npc, "step_done", {{"step", activity.name}});
  aspirant.previous = index;
  aspirant.place = activity.place;
  aspirant.steps.erase(aspirant.steps.begin());
  if (aspirant.replan_because == PlanCause::kNone) {
    await_next_step(npc, aspirant);
  } else {
    ask_for_plan(npc, aspirant, aspirant.replan_because);
  }
}

void Goals::end_day(NpcId npc, Aspirant& aspirant) {
  if (aspirant.history.size() == Aspirant::kHistoryMax) {
    aspirant.history.erase(aspirant.history.begin());
  }
  aspirant.history.push_back(attributes_of(npc));
  ++aspirant.nightfalls;
  note(npc, "nightfall",
       {{"distance", double{rules_.distance(aspirant.history.back(), aspirant.targets)}}});
  aspirant.day = std::max(aspirant.day + 1, goals_.day_at(town_.now()));
  aspirant.previous = learning::kWaiting;
  aspirant.full_places = 0;
  await(npc, aspirant, Await::kNight);
}

// Effects come before the agenda moves anyone on.
void Goals::wake() {
  if (const schedule::Moment zero = town_.calendar.at(0); zero != tick_zero_) {
    tick_zero_ = zero;
    for (const auto& [npc, aspirant] : aspirants_) set_alarm(npc, aspirant);
  }
  if (aspirants_.empty()) return;
  alarms_.take_due(town_.tick, woken_);
  for (const NpcId npc : woken_) {
    Aspirant& aspirant = aspirants_.at(npc);
    const auto is_due = [&](Await what) {
      return aspirant.await == what && alarms_.due(npc) <= town_.tick;
    };
    set_alarm(npc, aspirant);
    if (is_due(Await::kHalfway)) check_presence(npc, aspirant);
    if (is_due(Await::kEnd)) finish_step(npc, aspirant);
    if (is_due(Await::kLeaving)) leaving_.push_back(npc);
    if (is_due(Await::kNightfall)) end_day(npc, aspirant);
    if (is_due(Await::kNight)) ask_for_plan(npc, aspirant, PlanCause::kNewDay);
  }
}

void Goals::decide() {
  // By now their rows have begun, and they know whether there is room.
  for (const NpcId npc : std::exchange(leaving_, {})) {
    if (const auto found = aspirants_.find(npc); found != aspirants_.end()) {
      check_leaving(npc, found->second);
    }
  }
  const std::int64_t night_ticks = std::max<std::int64_t>(
      1, town_.calendar.ticks_per_day() * night_ms(rules_) / schedule::kMsPerDay);
  plan_queued(kPlansPerTickMin + 2 * aspirants_.size() / night_ticks);
}

learning::DayPlan Goals::plan(NpcId npc, const Aspirant& aspirant, Worker& worker) const {
  const int minute = minute_now(aspirant);
  const PlaceId home = town_.roster.home(npc);
  worker.walks.set_walker(
      {home, town_.roster.speed_m_s(npc), town_.position(npc), services_.seats.seat_of(npc)});
  learning::PlanRequest request = goals_.request_for(
      town_.world.seed, town_.roster.id_of(npc), aspirant.day,
      {.attributes = attributes_of(npc),
       .site = minute < 0 ? home : world::Walks::kHere,
       .minute = static_cast<std::int16_t>(std::clamp(minute, 0, rules_.day_minutes)),
       .place = aspirant.place,
       .previous = aspirant.previous,
       .days_left = aspirant.days_left()},
      aspirant.targets);
  request.full_places = aspirant.full_places;
  request.full_until = aspirant.full_until;
  return worker.planner.plan(request, worker.walks);
}

void Goals::plan_queued(std::size_t most) {
  std::vector<std::pair<NpcId, Aspirant*>> batch;
  for (; !queue_.empty() && batch.size() < most; queue_.pop_front()) {
    const auto found = aspirants_.find(queue_.front());
    if (found == aspirants_.end() || found->second.await != Await::kPlan) continue;
    Aspirant& aspirant = found->second;
    // This keeps it out of the batch if it is in the queue twice.
    aspirant.await = Await::kNightfall;
    // One who has no place of the rules to wait at waits at home.
    const auto place =
        std::ranges::find(goals_.destinations, services_.agenda.row(found->first).go);
    const bool has_place = place != goals_.destinations.end() && minute_now(aspirant) >= 0 &&
                           services_.seats.seat_of(found->first) != world::kNoPlace;
    aspirant.place = has_place ? place - goals_.destinations.begin() : learning::kHomePlace;
    batch.emplace_back(found->first, &aspirant);
  }
  if (batch.empty()) return;

  run_in_parallel(batch.size(), [&](std::size_t index) {
    std::unique_ptr<Worker>& worker = workers_.at(worker_index());
    if (!worker) worker = std::make_unique<Worker>(town_.world, goals_);
    const auto [npc, aspirant] = batch[index];
    aspirant->steps = plan(npc, *aspirant, *worker).steps;
  });
  for (const auto& [npc, aspirant] : batch) {
    aspirant->planned_because = std::exchange(aspirant->replan_because, PlanCause::kNone);
    const auto cause = static_cast<std::size_t>(aspirant->planned_because);
    ++plans_made_.at(cause);
    note(npc, "planned", {{"cause", std::string(kPlanCauseNames.at(cause))}});
    follow_plan(npc, *aspirant);
    await_next_step(npc, *aspirant);
  }
}

void Goals::follow_plan(NpcId npc, const Aspirant& aspirant) {
  std::vector<world::PlannedRow> rows = goals_.rows_for(aspirant.steps, aspirant.place);
  // Until a first row that is still to come, it waits.
  if (const int minute = minute_now(aspirant); minute >= 0 && minute < rows.front().minute) {
    rows.insert(rows.begin(), {minute, learning::kWaiting,
                               aspirant.steps.empty() ? learning::kHomePlace : aspirant.place});
  }
  auto planned = std::make_shared<world::Schedule>(world::Schedule{"planned"});
  planned->rows.reserve(rows.size());
  std::vector<schedule::RowTime> times;
  times.reserve(rows.size());
  for (const world::PlannedRow& row : rows) {
    times.push_back(planned->rows.emplace_back(goals_.to_row(town_.world, row, aspirant.day)).time);
  }
  planned->timetable = {times, town_.world.clock.weekday_of_day_one};
  services_.activities.change_schedule(npc, std::move(planned));
}

}  // namespace townsfolk::sim
