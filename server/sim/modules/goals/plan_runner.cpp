#include "server/sim/modules/goals/plan_runner.h"

#include <algorithm>
#include <utility>

namespace townsfolk::sim {
namespace {

// The budget of a tick, in moves that the planner ranks.
constexpr std::uint64_t kPlanWorkPerTick = 48'000;
// A plan's routes and its schedule cost about as much as this many moves.
constexpr std::uint64_t kWorkPerPlan = 100;
// The budget is checked after each wave of plans.
constexpr std::size_t kPlansPerWave = 16;
// Plans are spread over this much of the night, which leaves time to catch up.
constexpr double kPlanningShareOfNight = 0.75;
// A place that was full is tried again after this many steps.
constexpr int kAvoidedSteps = 2;

std::int64_t night_ms(const learning::Rules& rules) {
  return schedule::kMsPerDay - std::int64_t{rules.day_minutes} * 60'000;
}

}  // namespace

PlanRunner::PlanRunner(const Services& services, GoalAttributes& attributes)
    : town_(services.town),
      activities_(services.activities),
      reservations_(services.reservations),
      shows_(services.shows),
      attributes_(attributes),
      planner_(services, attributes),
      watch_(services, states_),
      steps_done_(rules_.activities.size()) {
  Hooks& hooks = town_.hooks;
  hooks.wake.connect([this] { wake(); });
  hooks.decide.connect([this] { decide(); });
  hooks.calendar_jumped.connect([this] { on_calendar_jumped(); });
  hooks.metrics.connect([this](std::vector<Metric>& metrics) { add_metrics(metrics); });
  hooks.entered.connect([this](auto, Entry entry) {
    const bool starts_town = entry <= Entry::kReload;
    if (starts_town) tick_zero_ = town_.calendar.at(0);
  });
}

GoalState* PlanRunner::find(Slot npc) {
  const auto found = states_.find(npc);
  return found == states_.end() ? nullptr : &found->second;
}

const GoalState* PlanRunner::find(Slot npc) const {
  const auto found = states_.find(npc);
  return found == states_.end() ? nullptr : &found->second;
}

GoalState& PlanRunner::add(Slot npc) {
  const auto [found, fresh] = states_.try_emplace(npc);
  if (fresh) found->second.day = goals_.day_at(town_.now());
  return found->second;
}

void PlanRunner::remove(Slot npc) {
  states_.erase(npc);
  alarms_.set(npc, Alarms::kOff);
}

void PlanRunner::resume(Slot npc, const GoalState& state, Entry entry, bool is_reload) {
  set_alarm(npc, state);
  if (entry == Entry::kExactRestore) return;
  watch_.notice(npc);
  if (state.phase == GoalPhase::kPlan) {
    enqueue(npc, state);
  } else if (is_reload || state.replan_because == PlanCause::kReload) {
    // The new world may give the plan's activities other templates.
    planner_.follow_plan(npc, state);
  }
}

void PlanRunner::plan_after_step(Slot npc, GoalState& state, PlanCause cause) {
  // The current step is finished first, or frequent changes would keep the NPC from finishing any.
  if (state.is_in_step()) {
    state.replan_because = cause;
  } else if (state.has_plan()) {
    ask_for_plan(npc, state, cause);
  }
}

void PlanRunner::notice_changed_attributes(Slot npc, GoalState& state) {
  plan_after_step(npc, state, PlanCause::kAttributesChanged);
}

void PlanRunner::notice_changed_hours(Slot npc, GoalState& state, const learning::DayHours& hours) {
  if (state.is_in_step()) {
    const learning::Step& step = state.steps.front();
    const std::uint8_t limit = rules_.activities[step.activity].limit;
    if (limit != learning::kNoLimit &&
        hours[limit].first_start(step.starts, step.ends - step.starts) != step.starts) {
      return cancel_step(npc, state);
    }
  }
  if (state.replan_because == PlanCause::kNone) {
    plan_after_step(npc, state, PlanCause::kConditionsChanged);
  }
}

void PlanRunner::cancel_step(Slot npc, GoalState& state) {
  ++steps_cancelled_;
  note(npc, "step_cancelled", {{"step", rules_.activities[state.steps.front().activity].name}});
  ask_for_plan(npc, state, PlanCause::kConditionsChanged);
}

void PlanRunner::set_alarm(Slot npc, const GoalState& state) {
  const auto at = [&](int minute) { return goals_.moment_of(state.day, minute); };
  schedule::Moment due;
  switch (state.phase) {
    case GoalPhase::kPlan:
      alarms_.set(npc, Alarms::kOff);
      return;
    case GoalPhase::kLeaving:
      due = at(state.steps.front().leaves);
      break;
    case GoalPhase::kHalfway:
      due = at((state.steps.front().starts + state.steps.front().ends) / 2);
      break;
    case GoalPhase::kEnd:
      due = at(state.steps.front().ends);
      break;
    case GoalPhase::kNightfall:
      due = at(rules_.day_minutes);
      break;
    case GoalPhase::kNight:
      due.ms = at(0).ms - night_ms(rules_) +
               static_cast<std::int64_t>(kPlanningShareOfNight * town_.roster.lateness(npc).share *
                                         static_cast<double>(night_ms(rules_)));
      break;
  }
  alarms_.set(npc, town_.calendar.first_tick_at_or_after(due));
}

void PlanRunner::wait_for(Slot npc, GoalState& state, GoalPhase phase) {
  state.phase = phase;
  set_alarm(npc, state);
}

void PlanRunner::ask_for_plan(Slot npc, GoalState& state, PlanCause cause) {
  if (state.phase == GoalPhase::kNight) attributes_.apply(npc, rules_.overnight);
  state.replan_because = cause;
  wait_for(npc, state, GoalPhase::kPlan);
  enqueue(npc, state);
}

void PlanRunner::enqueue(Slot npc, const GoalState& state) {
  const bool is_urgent = state.replan_because == PlanCause::kNewGoal ||
                         state.replan_because == PlanCause::kAttributesChanged;
  (is_urgent ? urgent_ : queue_).push_back(npc);
}

void PlanRunner::wait_for_next_step(Slot npc, GoalState& state) {
  // Waiting has no effect and needs no place, so no alarm is spent on it.
  const auto busy = std::ranges::find_if(
      state.steps, [](const learning::Step& step) { return step.activity != learning::kWaiting; });
  if (busy != state.steps.begin()) state.previous = learning::kWaiting;
  state.steps.erase(state.steps.begin(), busy);
  wait_for(npc, state, state.steps.empty() ? GoalPhase::kNightfall : GoalPhase::kLeaving);
}

void PlanRunner::avoid_place(Slot npc, GoalState& state) {
  const int minute = state.minute_at(goals_, town_.now());
  if (minute >= state.full_until) state.full_places = 0;
  state.full_places |= 1U << rules_.activities[state.steps.front().activity].place;
  state.full_until = minute + kAvoidedSteps * rules_.step_minutes();
  ask_for_plan(npc, state, PlanCause::kPlaceFull);
}

void PlanRunner::check_leaving(Slot npc, GoalState& state) {
  const learning::Activity& activity = rules_.activities[state.steps.front().activity];
  if (!watch_.allows_step(npc, state, state.steps.front().starts)) {
    cancel_step(npc, state);
  } else if (activities_.is_waiting(npc)) {
    avoid_place(npc, state);
  } else if (!activity.needs.admit(attributes_.of(npc))) {
    ask_for_plan(npc, state, PlanCause::kAttributesChanged);
  } else {
    wait_for(npc, state, GoalPhase::kHalfway);
  }
}

// A show, a chat or a player's talk is part of an interruptible step. Any other activity makes the
// NPC miss the step.
void PlanRunner::check_presence(Slot npc, GoalState& state) {
  const int priority = activities_.top_priority(npc);
  const bool is_free = priority <= kConversationPriority || priority == kShowPriority ||
                       priority == kPlayerTalkPriority;
  // A show may have invited the NPC inside its place, before it got to its own spot there.
  const PlaceId seat = reservations_.room_of({npc});
  const bool watches_there = shows_.is_spectator(npc) && seat != world::kNoPlace &&
                             nav::distance_between(town_.position(npc).position,
                                                   town_.world.places[seat].ground.position) <=
                                 town_.world.kind_of(seat).radius_m;
  if ((activities_.has_arrived(npc) || watches_there) && is_free &&
      !activities_.is_taken_from_day(npc)) {
    wait_for(npc, state, GoalPhase::kEnd);
    return;
  }
  ++steps_missed_;
  note(npc, "step_missed", {{"step", rules_.activities[state.steps.front().activity].name}});
  if (activities_.is_waiting(npc) || activities_.is_stranded(npc)) {
    avoid_place(npc, state);
  } else {
    ask_for_plan(npc, state, PlanCause::kMissed);
  }
}

void PlanRunner::finish_step(Slot npc, GoalState& state) {
  // The watch may not have come to this NPC yet.
  if (!watch_.allows_step(npc, state, state.steps.front().ends - 1)) return cancel_step(npc, state);
  const std::uint8_t index = state.steps.front().activity;
  const learning::Activity& activity = rules_.activities[index];
  attributes_.apply(npc, activity.effects);
  ++steps_done_[index];
  note(npc, "step_done", {{"step", activity.name}});
  state.previous = index;
  state.place = activity.place;
  state.steps.erase(state.steps.begin());
  if (state.replan_because == PlanCause::kNone) {
    wait_for_next_step(npc, state);
  } else {
    ask_for_plan(npc, state, state.replan_because);
  }
}

void PlanRunner::end_day(Slot npc, GoalState& state) {
  if (state.history.size() == GoalState::kHistoryMax) {
    state.history.erase(state.history.begin());
  }
  state.history.push_back(attributes_.of(npc));
  ++state.nightfalls;
  note(npc, "nightfall",
       {{"distance", double{rules_.distance(state.history.back(), state.targets)}}});
  state.day = std::max(state.day + 1, goals_.day_at(town_.now()));
  state.previous = learning::kWaiting;
  state.full_places = 0;
  wait_for(npc, state, GoalPhase::kNight);
}

// Steps have their effects here, before the agenda begins the next rows.
void PlanRunner::wake() {
  if (const schedule::Moment zero = town_.calendar.at(0); zero != tick_zero_) {
    tick_zero_ = zero;
    for (const auto& [npc, state] : states_) set_alarm(npc, state);
  }
  if (states_.empty()) return;
  alarms_.take_due(town_.tick, woken_);
  for (const Slot npc : woken_) {
    GoalState& state = states_.at(npc);
    const auto is_due = [&](GoalPhase phase) {
      return state.phase == phase && alarms_.due(npc) <= town_.tick;
    };
    set_alarm(npc, state);
    if (is_due(GoalPhase::kHalfway)) check_presence(npc, state);
    if (is_due(GoalPhase::kEnd)) finish_step(npc, state);
    if (is_due(GoalPhase::kLeaving)) leaving_.push_back(npc);
    if (is_due(GoalPhase::kNightfall)) end_day(npc, state);
    if (is_due(GoalPhase::kNight)) ask_for_plan(npc, state, PlanCause::kNewDay);
  }
}

void PlanRunner::decide() {
  watch_.find_outdated(std::bind_front(&PlanRunner::notice_changed_hours, this));
  // By now the rows have begun, so each NPC knows whether its place has room.
  for (const Slot npc : std::exchange(leaving_, {})) {
    if (const auto found = states_.find(npc);
        found != states_.end() && found->second.phase == GoalPhase::kLeaving) {
      check_leaving(npc, found->second);
    }
  }
  const std::int64_t night_ticks = std::max<std::int64_t>(
      1, town_.calendar.ticks_per_day() * night_ms(rules_) / schedule::kMsPerDay);
  // The night's share is planned whatever it costs, or the next day would begin without plans.
  std::uint64_t work = plan_queued(kPlansPerWave + 2 * states_.size() / night_ticks);
  while (work < kPlanWorkPerTick && !(urgent_.empty() && queue_.empty())) {
    work += plan_queued(kPlansPerWave);
  }
}

std::uint64_t PlanRunner::plan_queued(std::size_t most) {
  std::vector<std::pair<Slot, GoalState*>> batch;
  while (batch.size() < most && !(urgent_.empty() && queue_.empty())) {
    std::deque<Slot>& queue = urgent_.empty() ? queue_ : urgent_;
    const auto found = states_.find(queue.front());
    queue.pop_front();
    if (found == states_.end() || found->second.phase != GoalPhase::kPlan) continue;
    GoalState& state = found->second;
    // Any other phase keeps the NPC out of the batch if it is in the queue twice.
    state.phase = GoalPhase::kNightfall;
    batch.emplace_back(found->first, &state);
  }
  if (batch.empty()) return 0;

  const std::uint64_t work = planner_.plan(batch) + kWorkPerPlan * batch.size();
  for (const auto& [npc, state] : batch) {
    state->planned_because = std::exchange(state->replan_because, PlanCause::kNone);
    const auto cause = static_cast<std::size_t>(state->planned_because);
    ++plans_made_.at(cause);
    note(npc, "planned", {{"cause", std::string(kPlanCauseNames.at(cause))}});
    planner_.follow_plan(npc, *state);
    wait_for_next_step(npc, *state);
  }
  return work;
}

// The days of a goal count nights that were lived, so a jump neither uses nor gives any.
void PlanRunner::on_calendar_jumped() {
  queue_.clear();
  for (auto& [npc, state] : states_) {
    state.day = goals_.day_at(town_.now());
    state.full_places = 0;
    ask_for_plan(npc, state, PlanCause::kClockSet);
  }
}

void PlanRunner::note(Slot npc, std::string_view event, std::vector<Note::Field> fields) {
  if (!town_.recording) return;
  const learning::Amounts amounts = attributes_.of(npc);
  for (std::size_t i = 0; i < goals_.trace_keys.size(); ++i) {
    fields.emplace_back(goals_.trace_keys[i], learning::to_value(amounts[i]));
  }
  town_.note(npc, event, std::move(fields));
}

void PlanRunner::add_metrics(std::vector<Metric>& metrics) const {
  const auto count = [&](std::string_view name, std::string_view help, std::uint64_t value,
                         Metric::Label label = {}) {
    metrics.push_back({name, help, Metric::Kind::kCounter, static_cast<double>(value), label});
  };
  metrics.push_back({"goal_npcs", "NPCs who live by a goal.", Metric::Kind::kGauge,
                     static_cast<double>(states_.size())});
  metrics.push_back({"goal_plans_waiting", "Plans that wait for their turn to be made.",
                     Metric::Kind::kGauge, static_cast<double>(urgent_.size() + queue_.size())});
  for (std::size_t cause = 1; cause < plans_made_.size(); ++cause) {
    count("goal_plans_total", "Days that were planned, by cause.", plans_made_.at(cause),
          {"cause", kPlanCauseNames.at(cause)});
  }
  for (std::size_t index = 1; index < steps_done_.size(); ++index) {
    const std::string& name = rules_.activities[index].name;
    // An activity of several places is one sample.
    if (index > 1 && name == rules_.activities[index - 1].name) {
      metrics.back().value += static_cast<double>(steps_done_[index]);
    } else {
      count("goal_steps_total", "Steps of plans that had their effects, by activity.",
            steps_done_[index], {"activity", name});
    }
  }
  count("goal_steps_missed_total", "Steps for which the NPC was not there.", steps_missed_);
  count("goal_steps_cancelled_total", "Steps that were given up because they were not allowed.",
        steps_cancelled_);
}

}  // namespace townsfolk::sim
