#include "server/world/rules/goal_rules.h"

#include <algorithm>

#include "base/random.h"

namespace townsfolk::world {
namespace {

using learning::Amount;

// Draws a whole number if the rules and both ends have only whole numbers.
Amount draw_from(const AmountRange& range, Amount grain, Random& random) {
  if (range.least % grain != 0 || range.most % grain != 0) grain = 1;
  return range.least +
         grain * static_cast<Amount>(random.below((range.most - range.least) / grain + 1));
}

// Just short of a bound, one more activity would not be worth the cost of a change. So plans aim
// slightly inside the bounds, except at an exact target.
learning::Bounds with_margins(const learning::Rules& rules, learning::Bounds targets) {
  constexpr double kChanges = 3;
  constexpr double kShareOfRangeMax = 0.03;
  for (std::size_t i = 0; i < rules.attributes.size(); ++i) {
    const auto& [name, least, most, weight] = rules.attributes[i];
    const Amount room = std::min(targets.high[i], most) - std::max(targets.low[i], least);
    const auto margin =
        static_cast<Amount>(std::min({kChanges * rules.change_cost / weight * learning::kUnit,
                                      kShareOfRangeMax * (most - least), room / 2.0}));
    if (targets.low[i] > least) targets.low[i] += margin;
    if (targets.high[i] < most) targets.high[i] -= margin;
  }
  return targets;
}

}  // namespace

std::optional<std::size_t> GoalRules::find_attribute(std::string_view name) const {
  const auto found = std::ranges::find(rules.attributes, name, &learning::Attribute::name);
  if (found == rules.attributes.end()) return std::nullopt;
  return found - rules.attributes.begin();
}

std::vector<std::string_view> GoalRules::attribute_names() const {
  std::vector<std::string_view> names;
  names.reserve(rules.attributes.size());
  for (const learning::Attribute& attribute : rules.attributes) names.emplace_back(attribute.name);
  return names;
}

std::int64_t GoalRules::day_at(schedule::Moment now) const {
  return schedule::floor_divide(now.ms - moment_of(1, rules.day_minutes).ms, schedule::kMsPerDay) +
         2;
}

learning::Amounts GoalRules::draw_start(std::uint64_t seed, std::uint32_t entry, NpcId id) const {
  constexpr std::uint64_t kUse = purpose("start attributes");
  learning::Amounts start{};
  for (std::size_t i = 0; i < rules.attributes.size(); ++i) {
    // The draw is keyed by name, so that adding an attribute changes no other's draw.
    Random random(seed, id, kUse, purpose(rules.attributes[i].name));
    start[i] = draw_from(entries[entry].start[i], rules.grain(i), random);
  }
  return start;
}

learning::Bounds GoalRules::draw_targets(std::uint64_t seed, std::uint32_t entry, NpcId id) const {
  constexpr std::uint64_t kUse = purpose("targets");
  learning::Bounds targets;
  for (std::size_t i = 0; i < rules.attributes.size(); ++i) {
    Random random(seed, id, kUse, purpose(rules.attributes[i].name));
    const TargetRule& rule = entries[entry].targets[i];
    if (rule.at_least) targets.low[i] = draw_from(*rule.at_least, rules.grain(i), random);
    if (rule.at_most) targets.high[i] = draw_from(*rule.at_most, rules.grain(i), random);
    if (rule.exact) targets.high[i] = targets.low[i];
  }
  return targets;
}

learning::PlanRequest GoalRules::request_for(std::uint64_t seed, NpcId id, std::int64_t day,
                                             const learning::Situation& now,
                                             const learning::Bounds& targets) const {
  constexpr std::uint64_t kUse = purpose("whims");
  return {.now = now,
          .targets = with_margins(rules, targets),
          .whim = whim,
          .whim_seed = Random(seed, id, kUse, static_cast<std::uint64_t>(day)).bits()};
}

learning::Bounds GoalRules::with_tolerance(learning::Bounds targets) const {
  for (std::size_t i = 0; i < rules.attributes.size(); ++i) {
    if (targets.low[i] != targets.high[i]) continue;
    Amount least_effect = 0;
    for (const learning::Activity& activity : rules.activities) {
      const Amount effect = std::abs(activity.effects[i]);
      if (effect > 0 && (least_effect == 0 || effect < least_effect)) least_effect = effect;
    }
    targets.low[i] -= least_effect / 2;
    targets.high[i] += least_effect / 2;
  }
  return targets;
}

bool GoalRules::is_reached(std::size_t attribute, Amount amount,
                           const learning::Bounds& targets) const {
  return with_tolerance(targets).gap(attribute, amount) == 0;
}

std::vector<PlannedRow> GoalRules::rows_for(std::span<const learning::Step> steps,
                                            std::uint8_t place) const {
  std::size_t busy = steps.size();
  while (busy > 0 && steps[busy - 1].activity == learning::kWaiting) --busy;
  // With less than a step left, the NPC goes to bed early.
  const bool sleeps_early =
      busy + 1 == steps.size() && steps.back().ends - steps.back().leaves < rules.step_minutes();
  const int bedtime = sleeps_early ? steps.back().leaves : rules.day_minutes;
  if (sleeps_early) steps = steps.first(busy);
  std::vector<PlannedRow> rows;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const std::uint8_t activity = steps[i].activity;
    if (activity != learning::kWaiting) place = rules.activities[activity].place;
    if (i >= busy) place = learning::kHomePlace;
    if (rows.empty() || activity != rows.back().pattern_row) {
      rows.push_back({steps[i].leaves, activity, place});
    }
    // A limited activity may not be allowed in the pause before the next step.
    if (rules.activities[activity].limit != learning::kNoLimit && i + 1 < steps.size() &&
        steps[i].ends < steps[i + 1].leaves) {
      rows.push_back({steps[i].ends, learning::kWaiting, place});
    }
  }
  rows.push_back(
      {bedtime, static_cast<std::uint8_t>(rules.activities.size()), learning::kHomePlace});
  return rows;
}

Row GoalRules::to_row(const World& world, const PlannedRow& planned, std::int64_t day) const {
  const schedule::Moment at = moment_of(day, planned.minute);
  const std::int64_t weekday = schedule::floor_remainder(
      at.day() - 1 + world.clock.weekday_of_day_one, schedule::kDaysPerWeek);
  Row row = world.schedules[pattern].rows[planned.pattern_row];
  row.go = destinations[planned.place];
  row.time = {at.time_s(), static_cast<schedule::Weekdays>(1 << weekday)};
  return row;
}

}  // namespace townsfolk::world
