#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "server/world/file/loading.h"
#include "server/world/rules/goal_rules.h"

namespace townsfolk::world {

// Reads the attributes that have a range, `activities`, `planning`, and people's starts and
// targets.
class GoalLoader {
 public:
  // Takes over the attributes that have a range, and leaves plain numbers for the trees to declare.
  GoalLoader(YamlNode& root, const YamlReader& read);

  std::set<std::string, std::less<>> ranged_attributes() const;

  // Call it after the people are read, and before the templates are finished.
  void read_rules(Loading& loading);
  // Measures the walks, and finds or trains the policy. Call it once the router exists.
  void finish(Loading& loading);

 private:
  // The values of a map whose keys are attribute names, each with its attribute's index.
  // by_attribute()'s `example` shows such a map in errors.
  using ByAttribute = std::vector<std::pair<std::size_t, const YamlNode*>>;
  ByAttribute by_attribute(const YamlNode* map, std::string_view example) const;
  std::optional<learning::Amount> read_amount(const YamlNode* node, std::size_t attribute) const;
  learning::Amount read_effect(const YamlNode* node) const;
  std::optional<AmountRange> read_range(const YamlNode* node, std::size_t attribute) const;
  TargetRule read_bounds(const YamlNode& node, std::size_t attribute) const;
  YamlNode read_attribute(const YamlNode& node);
  void read_entry(const PeopleEntry& node, Group& entry);

  // Defined in read_activities.cpp.
  void read_day(const Loading& loading, const YamlNode* planning);
  void read_hours(const Loading& loading, const YamlNode& node, learning::Activity& activity) const;
  void read_limit(const Loading& loading, const YamlNode& node, learning::Activity& activity);
  void read_needs(const YamlNode* node, learning::Activity& activity) const;
  void read_activity(const Loading& loading, const YamlNode& node, Schedule& pattern);
  void read_activities(Loading& loading);

  const YamlReader& read_;
  std::shared_ptr<GoalRules> goals_ = std::make_shared<GoalRules>();
  learning::Rules& rules_ = goals_->rules;
  GoalEntry plain_entry_;
  // Every attribute's name, with a range or without.
  std::vector<std::string> declared_;
};

// Reports needs that can never be met, and targets that nothing leads to.
void review_needs(const World& world, const GoalRules& goals, const YamlReader& read);
// Reports activities that `days` and `when` never allow, and targets that only those lead to.
void review_limits(const World& world, const GoalRules& goals, const YamlReader& read);
// Reports activities that close before anyone could get there.
void review_planned_walks(const World& world, const GoalRules& goals, const YamlReader& read);

}  // namespace townsfolk::world
