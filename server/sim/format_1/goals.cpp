// The goals and plans of version 1.
#include "server/sim/format_1/parts.h"
#include "server/sim/modules/goals/goals.pb.h"
#include "server/world/rules/goal_rules.h"

namespace townsfolk::sim::format_1 {
namespace {

using saved::GoalState;

// The first place of the rules is home.
std::uint32_t name_goal_place(Decoder& in, std::size_t place) {
  return place == 0 ? 0 : in.writer.name(in.world.goals->rules.places[place]);
}

// The first activity of the rules is waiting.
GoalState::Activity read_goal_activity(Decoder& in) {
  const std::vector<learning::Activity>& activities = in.world.goals->rules.activities;
  const auto index = in.below<std::uint8_t>(activities.size(), "the activity of a plan");
  GoalState::Activity out;
  if (index == 0) return out;
  out.set_name(in.writer.name(activities[index].name));
  out.set_place(name_goal_place(in, activities[index].place));
  return out;
}

void read_targets_and_history(Decoder& in, GoalState& out) {
  constexpr std::int32_t kNoUpperBound = 1'000'000'001;
  constexpr std::uint32_t kHistoryMax = 15;
  for (const learning::Attribute& rule : in.world.goals->rules.attributes) {
    GoalState::Attribute& attribute = *out.add_attributes();
    attribute.set_name(in.writer.name(rule.name));
    if (const auto low = in.read<std::int32_t>(); low != -kNoUpperBound) {
      attribute.set_at_least(low);
    }
    if (const auto high = in.read<std::int32_t>(); high != kNoUpperBound) {
      attribute.set_at_most(high);
    }
  }
  for (auto left = in.within<std::uint32_t>(1, kHistoryMax, "a goal's history"); left > 0; --left) {
    for (GoalState::Attribute& attribute : *out.mutable_attributes()) {
      attribute.add_history(in.read<std::int32_t>());
    }
  }
}

// Phases and causes have the numbers that they had in version 1.
void read_goal(Decoder& in, GoalState& out) {
  const auto read_cause = [&] {
    return static_cast<GoalState::Cause>(in.within<std::uint8_t>(0, 8, "the cause of a plan"));
  };
  const std::size_t places = in.world.goals->rules.places.size();
  read_targets_and_history(in, out);
  in.list([&] {
    GoalState::Step& step = *out.add_steps();
    step.set_leaves_minute(in.read<std::int16_t>());
    step.set_starts_minute(in.read<std::int16_t>());
    step.set_ends_minute(in.read<std::int16_t>());
    *step.mutable_activity() = read_goal_activity(in);
  });
  out.set_from_director(!in.flag());
  out.set_days(in.within<std::int32_t>(1, 365, "the days of a goal"));
  out.set_nightfalls(in.read<std::int32_t>());
  out.set_day(in.read<std::int64_t>());
  out.set_phase(
      static_cast<GoalState::Phase>(in.within<std::uint8_t>(0, 5, "the phase of a plan")));
  out.set_planned_because(read_cause());
  out.set_replan_because(read_cause());
  out.set_place(name_goal_place(in, in.below<std::uint8_t>(places, "the place of a plan")));
  if (const GoalState::Activity previous = read_goal_activity(in); previous.name() != 0) {
    *out.mutable_previous() = previous;
  }
  const auto full_place_bits = in.read<std::uint32_t>();
  for (std::size_t place = 0; place < std::min<std::size_t>(places, 32); ++place) {
    if ((full_place_bits >> place & 1) != 0) out.add_full_places(name_goal_place(in, place));
  }
  out.set_full_until_minute(in.read<std::int32_t>());
  in.skip<std::int64_t>();  // Its alarm, which follows from the phase.
  // The rows of its plan have lost their parameters.
  if (!in.same_trees()) out.set_replan_because(GoalState::CAUSE_RELOAD);
}

}  // namespace

// The calendar by which alarms were set, and the queue for plans.
void skip_shared_goals(Decoder& in) {
  in.skip<std::int64_t>();
  in.skip_list<std::uint32_t>();
}

void migrate_goals(Decoder& in, const StoredTown& town) {
  in.writer.begin_section("goals", kSectionVersion);
  for (const StoredNpc& npc : town.npcs) {
    GoalState out;
    if (in.flag()) read_goal(in, out);
    in.writer.add_npc(npc.id, out);
  }
}

}  // namespace townsfolk::sim::format_1
