#pragma once

#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "server/sim/entity/alarms.h"
#include "server/sim/module/module.h"
#include "server/sim/modules/goals/aspirant.h"
#include "server/sim/town/trace_event.h"
#include "server/world/goals/walks.h"

namespace townsfolk::v1 {
class SetGoal;
}

namespace townsfolk::sim {

// Plans the days of those who live by goals, hands each plan to Activities as a schedule, and
// applies the effects of each step for which the NPC was really there.
class Goals final : public Module {
 public:
  explicit Goals(const Services& services);

  void start(const Module* previous) override;
  void add(world::NpcId npc) override;
  void remove(world::NpcId npc) override;
  void calendar_jumped() override;
  std::optional<proto::Outcome> handle(const proto::Order& order) override;
  void on_applied(const proto::Order& order) override;
  void wake() override;
  void decide() override;
  bool explain(proto::NpcId id, v1::Explanation& explanation) const override;
  void measure(std::vector<Metric>& measures) const override;
  void describe(world::NpcId npc, NpcRecord& record) const override;
  void serialize(world::NpcId npc, StateStream& state) override;
  void serialize_shared(StateStream& state) override;
  void carry_traveller(world::NpcId npc, StateStream& state) override;

 private:
  struct Worker {
    Worker(const world::World& world, const world::GoalRules& goals)
        : planner(goals.rules, *goals.policy), walks(world, goals) {}
    learning::Planner planner;
    world::Walks walks;
  };

  learning::Amounts attributes_of(world::NpcId npc) const;
  void write_attribute(world::NpcId npc, std::size_t attribute, learning::Amount amount);
  void apply(world::NpcId npc, const learning::Amounts& effects);
  // Of the aspirant's day. Negative in the night before it.
  int minute_now(const Aspirant& aspirant) const;
  void note(world::NpcId npc, std::string_view event, std::vector<Note::Field> fields);

  // Who has a goal.
  void give_start(world::NpcId npc, const Goals* previous);
  void take_entry_goal(world::NpcId npc, PlanCause cause);
  void take_goal(world::NpcId npc, const learning::Bounds& targets, int days, PlanCause cause);
  void inherit(world::NpcId npc, const Goals& previous, world::NpcId former, bool plans_stand);
  void return_to_entry(world::NpcId npc);
  proto::Outcome set_goal(const v1::SetGoal& order);

  // goals_day.cpp
  void await(world::NpcId npc, Aspirant& aspirant, Aspirant::Await what);
  void set_alarm(world::NpcId npc, const Aspirant& aspirant);
  void await_next_step(world::NpcId npc, Aspirant& aspirant);
  void check_leaving(world::NpcId npc, Aspirant& aspirant);
  void check_presence(world::NpcId npc, Aspirant& aspirant);
  void finish_step(world::NpcId npc, Aspirant& aspirant);
  void end_day(world::NpcId npc, Aspirant& aspirant);
  void shun_place(world::NpcId npc, Aspirant& aspirant);
  void ask_for_plan(world::NpcId npc, Aspirant& aspirant, PlanCause cause);
  void plan_queued(std::size_t most);
  learning::DayPlan plan(world::NpcId npc, const Aspirant& aspirant, Worker& worker) const;
  void follow_plan(world::NpcId npc, const Aspirant& aspirant);

  Services services_;
  Town& town_;
  const world::GoalRules& goals_;
  const learning::Rules& rules_;
  std::map<world::NpcId, Aspirant> aspirants_;
  Alarms alarms_;
  // The calendar as the alarms were set by it.
  schedule::Moment tick_zero_;
  // Those who await a plan. One who no longer does is skipped.
  std::deque<world::NpcId> queue_;

  std::vector<std::unique_ptr<Worker>> workers_;
  std::vector<world::NpcId> woken_;
  std::vector<world::NpcId> leaving_;
  std::array<std::uint64_t, kPlanCauseNames.size()> plans_made_{};
  std::vector<std::uint64_t> steps_done_;  // By activity.
  std::uint64_t steps_missed_ = 0;
};

}  // namespace townsfolk::sim
