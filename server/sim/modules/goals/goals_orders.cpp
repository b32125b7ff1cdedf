// What the director may ask of goals, and what is told of them.
#include <fmt/core.h>

#include <algorithm>

#include "server/sim/activity/activities.h"
#include "server/sim/module/order_checks.h"
#include "server/sim/modules/goals/goals.h"
#include "townsfolk/v1/order.pb.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::sim {
namespace {

using learning::to_value;

constexpr std::array<std::string_view, kPlanCauseNames.size()> kPlanCauseTexts = {
    "",
    "it came to town",
    "a new day was coming",
    "it was given a goal",
    "its attributes had changed",
    "a place was full or out of reach",
    "it had missed an activity",
    "the clock was set",
    "the world was reloaded"};

proto::Outcome bad_goal(std::string detail) {
  return {proto::Outcome::Refusal::kBadValue, std::move(detail)};
}

proto::Outcome add_goal_target(const world::GoalRules& goals, const v1::GoalTarget& target,
                               learning::Bounds& targets) {
  const std::string name = world::quote(target.attribute());
  const std::optional<std::size_t> index = goals.find_attribute(target.attribute());
  if (!index) {
    return {proto::Outcome::Refusal::kNotFound,
            fmt::format("no attribute with a range is called {}; {}", name,
                        world::suggest(target.attribute(), goals.attribute_names()))};
  }
  if (targets.has_low(*index) || targets.has_high(*index)) {
    return bad_goal(fmt::format("{} has two targets; give both bounds in one", name));
  }
  const double least = to_value(goals.rules.attributes[*index].least);
  const double most = to_value(goals.rules.attributes[*index].most);
  const double low = target.has_at_least() ? target.at_least() : least;
  const double high = target.has_at_most() ? target.at_most() : most;
  const bool in_order = least <= low && low <= high && high <= most;
  if (!in_order || !(target.has_at_least() || target.has_at_most())) {
    return bad_goal(fmt::format("give {} at_least, at_most or both, in that order from {} to {}",
                                name, least, most));
  }
  if (target.has_at_least()) targets.low[*index] = learning::to_amount(low);
  if (target.has_at_most()) targets.high[*index] = learning::to_amount(high);
  return {};
}

void describe_stretches(const world::GoalRules& goals, const Aspirant& aspirant,
                        v1::GoalView& view) {
  const learning::Step* last = nullptr;
  v1::GoalView::Stretch* stretch = nullptr;
  for (const learning::Step& step : aspirant.steps) {
    if (step.activity == learning::kWaiting) continue;
    if (last == nullptr || last->activity != step.activity || last->ends != step.starts) {
      stretch = view.add_plan();
      stretch->set_activity(goals.rules.activities[step.activity].name);
      stretch->set_from_s(goals.moment_of(1, step.starts).time_s());
      stretch->set_current(last == nullptr && aspirant.await != Aspirant::Await::kLeaving);
    }
    stretch->set_until_s(goals.moment_of(1, step.ends).time_s());
    last = &step;
  }
}

}  // namespace

void Goals::return_to_entry(NpcId npc) {
  if (goals_.entries[town_.roster.group_of(npc).entry].days > 0) {
    take_entry_goal(npc, PlanCause::kNewGoal);
    return;
  }
  remove(npc);
  services_.activities.change_schedule(npc, nullptr);
}

proto::Outcome Goals::set_goal(const v1::SetGoal& order) {
  using Refusal = proto::Outcome::Refusal;
  const absl::StatusOr<NpcId> npc = living_npc(town_, order.npc_id());
  if (!npc.ok()) return outcome_of(npc.status());
  if (order.targets().empty()) {
    return_to_entry(*npc);
    return {};
  }
  if (!goals_.policy) return {Refusal::kNotNow, "this world has no 'activities' to plan with"};
  if (town_.roster.home(*npc) == world::kNoPlace) {
    return {Refusal::kNotNow, "a planned day starts at home, and this NPC has none"};
  }
  if (order.days() > world::kGoalDaysMax) {
    return bad_goal(fmt::format("a goal has at most {} days", world::kGoalDaysMax));
  }
  learning::Bounds targets;
  for (const v1::GoalTarget& target : order.targets()) {
    proto::Outcome outcome = add_goal_target(goals_, target, targets);
    if (outcome.refusal != Refusal::kNone) return outcome;
  }
  take_goal(*npc, targets, std::max(static_cast<int>(order.days()), 1), PlanCause::kNewGoal);
  aspirants_.at(*npc).from_entry = false;
  return {};
}

std::optional<proto::Outcome> Goals::handle(const proto::Order& order) {
  if (!order.message->has_set_goal()) return std::nullopt;
  return set_goal(order.message->set_goal());
}

void Goals::on_applied(const proto::Order& order) {
  if (order.message->has_set_schedule()) {
    const v1::SetSchedule& given = order.message->set_schedule();
    const NpcId npc = town_.roster.slot_of(given.npc_id()).value();
    if (given.name().empty() && given.rows().empty()) {
      return_to_entry(npc);
    } else {
      remove(npc);
    }
  }
  if (!order.message->has_set_attributes()) return;
  const v1::SetAttributes& given = order.message->set_attributes();
  const NpcId npc = town_.roster.slot_of(given.npc_id()).value();
  bool matters = false;
  for (const v1::AttributeValue& value : given.attributes()) {
    const std::optional<std::size_t> attribute = goals_.find_attribute(value.name());
    if (attribute) write_attribute(npc, *attribute, attributes_of(npc)[*attribute]);
    matters = matters || attribute;
  }
  const auto found = aspirants_.find(npc);
  if (!matters || found == aspirants_.end()) return;
  Aspirant& aspirant = found->second;
  // A step in hand is finished first, or frequent changes would keep it from finishing any.
  if (aspirant.await == Aspirant::Await::kHalfway || aspirant.await == Aspirant::Await::kEnd) {
    aspirant.replan_because = PlanCause::kAttributesChanged;
  } else if (aspirant.await != Aspirant::Await::kNight &&
             aspirant.await != Aspirant::Await::kPlan) {
    ask_for_plan(npc, aspirant, PlanCause::kAttributesChanged);
  }
}

void Goals::note(NpcId npc, std::string_view event, std::vector<Note::Field> fields) {
  if (!town_.recording) return;
  const learning::Amounts amounts = attributes_of(npc);
  for (std::size_t i = 0; i < goals_.trace_keys.size(); ++i) {
    fields.emplace_back(goals_.trace_keys[i], to_value(amounts[i]));
  }
  town_.note(npc, event, std::move(fields));
}

bool Goals::explain(proto::NpcId id, v1::Explanation& explanation) const {
  const std::optional<NpcId> npc = town_.roster.slot_of(id);
  const auto found = npc ? aspirants_.find(*npc) : aspirants_.end();
  if (found == aspirants_.end()) return false;
  const Aspirant& aspirant = found->second;
  const bool has_plan =
      aspirant.await != Aspirant::Await::kPlan && aspirant.await != Aspirant::Await::kNight;
  v1::GoalView& view = *explanation.mutable_goal();
  view.set_days(aspirant.days);
  view.set_days_left(aspirant.days_left());
  view.set_nightfalls(aspirant.nightfalls);

  const learning::Amounts amounts = attributes_of(*npc);
  learning::Amounts expected = amounts;
  if (has_plan) {
    view.set_planned_because(
        std::string(kPlanCauseTexts.at(static_cast<std::size_t>(aspirant.planned_because))));
    describe_stretches(goals_, aspirant, view);
    for (const learning::Step& step : aspirant.steps) {
      rules_.apply(rules_.activities[step.activity].effects, expected);
    }
  }
  for (std::size_t i = 0; i < rules_.attributes.size(); ++i) {
    v1::GoalView::Attribute& shown = *view.add_attributes();
    shown.set_name(rules_.attributes[i].name);
    shown.set_value(to_value(amounts[i]));
    shown.set_minimum(to_value(rules_.attributes[i].least));
    shown.set_maximum(to_value(rules_.attributes[i].most));
    if (aspirant.targets.has_low(i)) shown.set_at_least(to_value(aspirant.targets.low[i]));
    if (aspirant.targets.has_high(i)) shown.set_at_most(to_value(aspirant.targets.high[i]));
    shown.set_reached(goals_.is_reached(i, amounts[i], aspirant.targets));
    shown.set_expected(to_value(expected[i]));
    for (const learning::Amounts& past : aspirant.history) shown.add_history(to_value(past[i]));
  }
  return false;
}

// The values themselves are among the trees' attributes.
void Goals::describe(NpcId npc, NpcRecord& record) const {
  const auto found = aspirants_.find(npc);
  if (found == aspirants_.end()) return;
  const learning::Bounds& targets = found->second.targets;
  for (std::size_t i = 0; i < rules_.attributes.size(); ++i) {
    const std::string& name = rules_.attributes[i].name;
    if (targets.has_low(i)) {
      record.attributes.push_back({"goal_at_least", name, to_value(targets.low[i])});
    }
    if (targets.has_high(i)) {
      record.attributes.push_back({"goal_at_most", name, to_value(targets.high[i])});
    }
  }
}

void Goals::measure(std::vector<Metric>& measures) const {
  const auto count = [&](std::string_view name, std::string_view help, std::uint64_t value,
                         Metric::Label label = {}) {
    measures.push_back({name, help, Metric::Kind::kCounter, static_cast<double>(value), label});
  };
  measures.push_back({"goal_npcs", "NPCs who live by a goal.", Metric::Kind::kGauge,
                      static_cast<double>(aspirants_.size())});
  measures.push_back({"goal_plans_waiting", "Plans that wait for their turn to be made.",
                      Metric::Kind::kGauge, static_cast<double>(queue_.size())});
  for (std::size_t cause = 1; cause < plans_made_.size(); ++cause) {
    count("goal_plans_total", "Days that were planned, by cause.", plans_made_.at(cause),
          {"cause", kPlanCauseNames.at(cause)});
  }
  for (std::size_t index = 1; index < steps_done_.size(); ++index) {
    const std::string& name = rules_.activities[index].name;
    // An activity of several places is one sample.
    if (index > 1 && name == rules_.activities[index - 1].name) {
      measures.back().value += static_cast<double>(steps_done_[index]);
    } else {
      count("goal_steps_total", "Steps of plans that had their effects, by activity.",
            steps_done_[index], {"activity", name});
    }
  }
  count("goal_steps_missed_total", "Steps for which the NPC was not there.", steps_missed_);
}

}  // namespace townsfolk::sim
