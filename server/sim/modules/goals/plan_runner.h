#pragma once

#include <array>
#include <deque>
#include <map>
#include <vector>

#include "server/sim/activity/shows.h"
#include "server/sim/entity/alarms.h"
#include "server/sim/modules/goals/day_planner.h"
#include "server/sim/modules/goals/hours_watch.h"

namespace townsfolk::sim {

// Takes each NPC that has a goal through its days. It queues the NPC for a plan, applies the
// effects of each step for which the NPC was really there, and has it plan again when a plan fails.
class PlanRunner {
 public:
  PlanRunner(const Services& services, GoalAttributes& attributes);

  // Gives null for an NPC with no goal.
  GoalState* find(Slot npc);
  const GoalState* find(Slot npc) const;
  const std::map<Slot, GoalState>& states() const { return states_; }
  // Gives the NPC a state if it has none. Call ask_for_plan() or resume() next.
  GoalState& add(Slot npc);
  void remove(Slot npc);

  // Until its turn comes, the NPC keeps its old schedule, whose steps have no effect.
  void ask_for_plan(Slot npc, GoalState& state, PlanCause cause);
  // Has the NPC plan again, once it has finished any step that it is in.
  void notice_changed_attributes(Slot npc, GoalState& state);
  // Goes on from a state that was loaded. After a reload, the plan becomes a schedule again.
  void resume(Slot npc, const GoalState& state, Entry entry, bool is_reload);
  // Makes the plans of the first `most` NPCs in the queues, and gives the work that it took.
  std::uint64_t plan_queued(std::size_t most);

  void serialize_queue(StateStream& stream) {
    stream.fields(urgent_, queue_);
    watch_.serialize(stream);
  }

 private:
  void enqueue(Slot npc, const GoalState& state);
  void wait_for(Slot npc, GoalState& state, GoalPhase phase);
  void wait_for_next_step(Slot npc, GoalState& state);
  void set_alarm(Slot npc, const GoalState& state);
  // Has the NPC plan again, once it has finished any step that it is in.
  void plan_after_step(Slot npc, GoalState& state, PlanCause cause);
  void notice_changed_hours(Slot npc, GoalState& state, const learning::DayHours& hours);
  // Gives up a step that is no longer allowed.
  void cancel_step(Slot npc, GoalState& state);
  void check_leaving(Slot npc, GoalState& state);
  void check_presence(Slot npc, GoalState& state);
  void finish_step(Slot npc, GoalState& state);
  void end_day(Slot npc, GoalState& state);
  void avoid_place(Slot npc, GoalState& state);
  void wake();
  void decide();
  void on_calendar_jumped();
  // Adds a line to the trace, with the NPC's attributes.
  void note(Slot npc, std::string_view event, std::vector<Note::Field> fields);
  void add_metrics(std::vector<Metric>& metrics) const;

  Town& town_;
  const Activities& activities_;
  const Reservations& reservations_;
  const Shows& shows_;
  GoalAttributes& attributes_;
  const world::GoalRules& goals_ = *town_.world.goals;
  const learning::Rules& rules_ = goals_.rules;
  DayPlanner planner_;

  std::map<Slot, GoalState> states_;
  HoursWatch watch_;
  Alarms alarms_{town_.roster.slot_count()};
  // The calendar's time for tick 0 when the alarms were set. If it changes, they are set again.
  schedule::Moment tick_zero_ = town_.calendar.at(0);
  // The NPCs that wait for a plan. One that no longer waits is skipped.
  std::deque<Slot> queue_;
  // Those who have a new goal or changed attributes. They go first.
  std::deque<Slot> urgent_;
  std::vector<Slot> woken_;
  // The NPCs that set out for a step in this tick.
  std::vector<Slot> leaving_;

  // By PlanCause.
  std::array<std::uint64_t, kPlanCauseNames.size()> plans_made_{};
  // By activity.
  std::vector<std::uint64_t> steps_done_;
  std::uint64_t steps_missed_ = 0;
  std::uint64_t steps_cancelled_ = 0;
};

}  // namespace townsfolk::sim
