#include "server/world/goals/goal_loader.h"

#include <fmt/core.h>

#include <algorithm>

#include "server/world/goals/policy_store.h"
#include "server/world/keys/goal_keys.h"
#include "server/world/rules/walks.h"

namespace townsfolk::world {
namespace {

using learning::kValueMax;
using learning::to_amount;
using learning::to_value;

learning::TargetKind kind_of_target(const TargetRule& target) {
  using enum learning::TargetKind;
  if (target.exact) return kExact;
  if (target.at_least) return target.at_most ? kBetween : kAtLeast;
  return target.at_most ? kAtMost : kNone;
}

}  // namespace

GoalLoader::GoalLoader(YamlNode& root, const YamlReader& read) : read_(read) {
  for (YamlNode& section : root.items) {
    if (section.key != "attributes" || !section.is_map()) continue;
    for (YamlNode& attribute : section.items) {
      declared_.push_back(attribute.key);
      if (has_any_key(attribute, kRangedAttributeMarks)) attribute = read_attribute(attribute);
    }
  }
}

YamlNode GoalLoader::read_attribute(const YamlNode& node) {
  constexpr double kWeightMin = 1e-6;
  constexpr double kWeightMax = 1e6;
  YamlNode plain{.kind = YamlNode::Kind::kScalar,
                 .at = node.at,
                 .text = "0",
                 .key = node.key,
                 .key_at = node.key_at};
  read_.is_map_of(&node, "an attribute with a range", kRangedAttributeKeys);
  const std::size_t index = rules_.attributes.size();
  if (index == learning::kAttributesMax) {
    read_.error(node.key_at, fmt::format("at most {} attributes may have a range; make this one a "
                                         "plain number",
                                         learning::kAttributesMax));
    return plain;
  }
  // After an error the attribute has the widest range, so that no follow-up errors are reported.
  learning::Attribute& attribute = rules_.attributes.emplace_back(
      learning::Attribute{node.key, to_amount(-kValueMax), to_amount(kValueMax)});
  const YamlNode* ends = read_.required(node, "range", "[0, 100]");
  if (const auto range = read_range(ends, index); range && range->least == range->most) {
    read_.error(ends->at, "a range has two ends that differ; write it like [0, 100]");
  } else if (range) {
    attribute.least = range->least;
    attribute.most = range->most;
  }
  attribute.weight =
      static_cast<float>(read_.number(node.find("weight"), kWeightMin, kWeightMax).value_or(1));
  rules_.overnight[index] = read_effect(node.find("overnight"));
  const learning::Amount first = read_amount(node.find("value"), index)
                                     .value_or(std::clamp(0, attribute.least, attribute.most));
  goals_->trace_keys.push_back("$" + node.key);
  plain_entry_.start[index] = {first, first};
  plain.text = fmt::format("{}", to_value(first));
  const YamlNode* shown = node.find("shown");
  if (shown == nullptr) return plain;
  YamlNode declaration = node;
  plain.key = "value";
  declaration.items = {plain, *shown};
  return declaration;
}

std::set<std::string, std::less<>> GoalLoader::ranged_attributes() const {
  const std::vector<std::string_view> names = goals_->attribute_names();
  return {names.begin(), names.end()};
}

GoalLoader::ByAttribute GoalLoader::by_attribute(const YamlNode* map,
                                                 std::string_view example) const {
  ByAttribute values;
  if (map == nullptr || map->is_null()) return values;
  if (!map->is_map()) {
    read_.error(map->at, fmt::format("{} is a map from attributes; write it like {}",
                                     quote(map->key), example));
    return values;
  }
  for (const YamlNode& value : map->items) {
    if (const auto attribute = goals_->find_attribute(value.key)) {
      values.emplace_back(*attribute, &value);
    } else if (rules_.attributes.empty() || std::ranges::count(declared_, value.key) > 0) {
      read_.error(value.key_at, fmt::format("{} is not an attribute with a range; declare it under "
                                            "'attributes', with `{{range: [0, 100]}}`",
                                            quote(value.key)));
    } else {
      read_.error(value.key_at, fmt::format("there is no attribute {}; {}", quote(value.key),
                                            suggest(value.key, goals_->attribute_names())));
    }
  }
  return values;
}

std::optional<learning::Amount> GoalLoader::read_amount(const YamlNode* node,
                                                        std::size_t attribute) const {
  const std::optional<double> value = read_.number(node, -kValueMax, kValueMax);
  if (!value) return std::nullopt;
  const auto& [name, least, most, weight] = rules_.attributes[attribute];
  const learning::Amount amount = to_amount(*value);
  if (amount >= least && amount <= most) return amount;
  read_.error(node->at, fmt::format("{} goes from {} to {}, so it can never be {}; change this "
                                    "number or its 'range'",
                                    quote(name), to_value(least), to_value(most), *value));
  return std::nullopt;
}

learning::Amount GoalLoader::read_effect(const YamlNode* node) const {
  const double value = read_.number(node, -kValueMax, kValueMax).value_or(0);
  if (value != 0 && to_amount(value) == 0) {
    read_.error(node->at,
                "attributes are counted in thousandths, so this would do nothing; use a "
                "smaller unit");
  }
  return to_amount(value);
}

std::optional<AmountRange> GoalLoader::read_range(const YamlNode* node,
                                                  std::size_t attribute) const {
  if (node == nullptr) return std::nullopt;
  if (node->is_list() && node->items.size() != 2) {
    read_.error(node->at, "this is not a range; write [least, most]");
    return std::nullopt;
  }
  const auto least = read_amount(node->is_list() ? &node->items.front() : node, attribute);
  const auto most = node->is_list() ? read_amount(&node->items.back(), attribute) : least;
  if (!least || !most) return std::nullopt;
  if (*least <= *most) return AmountRange{*least, *most};
  read_.error(node->at, "this range runs backwards; put the lesser number first");
  return std::nullopt;
}

TargetRule GoalLoader::read_bounds(const YamlNode& node, std::size_t attribute) const {
  if (!node.is_map()) return {node.at, read_range(&node, attribute), std::nullopt, true};
  read_.is_map_of(&node, "a bound", kBoundKeys);
  if (node.items.empty()) read_.error(node.at, "this is empty; add 'at_least' or 'at_most'");
  const TargetRule rule{node.at, read_range(node.find("at_least"), attribute),
                        read_range(node.find("at_most"), attribute)};
  if (rule.at_least && rule.at_most && rule.at_least->most > rule.at_most->least) {
    read_.error(node.at, fmt::format("nothing is at least {} and at most {}; swap or change them",
                                     to_value(rule.at_least->most), to_value(rule.at_most->least)));
    return {};
  }
  return rule;
}

void GoalLoader::read_entry(const PeopleEntry& node, Group& entry) {
  GoalEntry& goal = goals_->entries.emplace_back(plain_entry_);
  // The entry's defaults come first, so that they are checked even if every row replaces them.
  std::vector<const YamlNode*> values = PeopleEntry{node.written}.values_of("start");
  if (node.is_row()) std::ranges::copy(node.values_of("start"), std::back_inserter(values));
  read_.integer(node.written->find("days"), 1, kGoalDaysMax);
  for (const YamlNode* value : values) {
    const std::optional<std::size_t> attribute = goals_->find_attribute(value->key);
    if (!attribute) continue;
    goal.start[*attribute] = read_range(value, *attribute).value_or(goal.start[*attribute]);
  }
  const YamlNode* target = node.find("target");
  if (target == nullptr) {
    if (const YamlNode* days = node.find("days")) {
      read_.error(days->key_at, "'days' is the time allowed for a 'target'; add one, or remove it");
    }
    return;
  }
  constexpr std::string_view kExample = "{wealth: {at_least: 80}, joy: 10}";
  if (target->is_null() || (target->is_map() && target->items.empty())) {
    read_.error(target->key_at, fmt::format("this target is empty; write it like {}", kExample));
  }
  for (const auto& [attribute, value] : by_attribute(target, kExample)) {
    goal.targets[attribute] = read_bounds(*value, attribute);
  }
  if (const YamlNode* given = node.find("schedule")) {
    read_.error(given->key_at,
                "people with a 'target' write their own schedules; keep one of the two");
  }
  if (node.find("home") == nullptr) {
    read_.error(node.at(),
                "people with a 'target' start each day at home, and these have none; add "
                "'home' with a place's name or tag");
  }
  if (rules_.activities.size() == 1 && read_.diagnostics().ok()) {
    read_.error(target->key_at,
                "there are no 'activities' by which to reach a target; add some, "
                "like `work: {go: market, do: keep_stall, effects: {wealth: 2}}`");
  }
  goal.days = static_cast<int>(read_.integer(node.find("days"), 1, kGoalDaysMax).value_or(1));
  rules_.days = std::clamp(goal.days, rules_.days, learning::kDaysAheadMax);
  learning::GoalShape shape{};
  std::ranges::transform(goal.targets, shape.begin(), kind_of_target);
  if (std::ranges::count(rules_.goal_shapes, shape) == 0) rules_.goal_shapes.push_back(shape);
  entry.schedule = goals_->pattern;
}

void GoalLoader::read_rules(Loading& loading) {
  World& world = loading.world;
  read_activities(loading);
  for (Group& entry : world.people) {
    read_entry(loading.people[entry.entry], entry);
    // A large table would otherwise take much memory for nothing.
    if (rules_.attributes.empty()) goals_->entries.clear();
  }
  for (Group& group : world.groups) group.schedule = world.people[group.entry].schedule;
  if (rules_.attributes.empty() || !loading.ok()) return;
  world.goals = goals_;
  if (rules_.activities.size() > 1) review_needs(world, *goals_, read_);
}

void GoalLoader::finish(Loading& loading) {
  if (!loading.world.goals || rules_.activities.size() == 1) return;
  rules_.walk_minutes = typical_walk_minutes(loading.world, *goals_);
  review_planned_walks(loading.world, *goals_, read_);
  review_limits(loading.world, *goals_, read_);
  if (loading.options.policy.wanted) goals_->policy = obtain_policy(loading, *goals_);
}

}  // namespace townsfolk::world
