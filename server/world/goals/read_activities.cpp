#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "server/world/goals/goal_loader.h"
#include "server/world/keys/goal_keys.h"
#include "server/world/trees/yaml_text.h"

namespace townsfolk::world {
namespace {

constexpr int kMinutesPerDay = 24 * 60;
constexpr int kStepMinutesMin = 10;
constexpr int kNightMinutesMin = 60;
// Defaults, as shares of the typical effect.
constexpr double kDefaultChangeCost = 0.05;
constexpr double kDefaultVariety = 0.1;
constexpr double kDefaultDiligence = 0.15;

// Counts forwards, past midnight if needed.
int minutes_between(std::int32_t from_s, std::int32_t to_s) {
  return static_cast<int>(schedule::floor_remainder(to_s - from_s, schedule::kSecondsPerDay) / 60);
}

std::optional<std::int32_t> read_clock_s(const Loading& loading, const YamlNode* node) {
  const auto time = loading.time_of_day(node);
  if (!time) return std::nullopt;
  return time->seconds(loading.world.clock.sun);
}

int read_minutes(const YamlReader& read, const YamlNode* node, int fallback) {
  const auto seconds = read.duration_s(node, kStepMinutesMin * 60, schedule::kSecondsPerDay);
  return seconds ? static_cast<int>(std::lround(*seconds / 60)) : fallback;
}

std::string hours_text(const GoalRules& goals, int from_minute, int until_minute) {
  const auto text = [&](int minute) {
    return schedule::format_time_of_day(goals.moment_of(1, minute).time_s()).substr(0, 5);
  };
  return fmt::format("{} to {}", text(from_minute), text(until_minute));
}

Row builtin_row(const Loading& loading, std::string_view name, schedule::RowTime time) {
  return {.time = time,
          .activity = loading.templates.bind(*loading.templates.find(name), nullptr),
          .sleeps = name == "sleep"};
}

}  // namespace

void GoalLoader::read_day(const Loading& loading, const YamlNode* planning) {
  const auto setting = [&](std::string_view key) {
    return planning != nullptr ? planning->find(key) : nullptr;
  };
  const schedule::Sun& sun = loading.world.clock.sun;
  goals_->dawn_s = read_clock_s(loading, setting("from")).value_or(sun.rise_s) / 60 * 60;
  rules_.day_minutes =
      minutes_between(goals_->dawn_s, read_clock_s(loading, setting("until")).value_or(sun.set_s));
  const int step = read_minutes(read_, setting("step"), rules_.step_minutes());
  rules_.activities[learning::kWaiting].minutes = step;
  if (rules_.day_minutes >= step && rules_.day_minutes <= kMinutesPerDay - kNightMinutesMin) return;
  read_.error(planning != nullptr ? planning->at : loading.root.find("activities")->key_at,
              fmt::format("the planned day, {}, must hold a step of {} and leave an hour of night; "
                          "set 'from', 'until' or 'step' under 'planning'",
                          hours_text(*goals_, 0, rules_.day_minutes),
                          schedule::format_duration(step * 60)));
  rules_.day_minutes = kMinutesPerDay;
}

void GoalLoader::read_hours(const Loading& loading, const YamlNode& node,
                            learning::Activity& activity) const {
  const auto open_s = read_clock_s(loading, node.find("open"));
  const auto close_s = read_clock_s(loading, node.find("close"));
  const int day = rules_.day_minutes;
  int opens = open_s ? minutes_between(goals_->dawn_s, *open_s) : 0;
  int closes = close_s ? minutes_between(goals_->dawn_s, *close_s) : day;
  if (open_s && open_s == close_s) {
    if (*open_s == 0) {  // From 00:00 to 24:00.
      opens = 0;
      closes = day;
    }
  } else if (opens >= day && (closes < opens || !close_s)) {
    // The activity opens in the night before. With no `close`, an evening hour is just too late.
    if (close_s || *open_s < goals_->dawn_s) opens = 0;
  } else if (closes == 0 && open_s) {
    closes = day;
  }
  activity.minutes = read_minutes(read_, node.find("lasts"), rules_.step_minutes());
  activity.opens = opens;
  activity.closes = std::min(closes, day);
  if (closes < opens && opens < day) {
    read_.error(node.find("close") != nullptr ? node.find("close")->at : node.at,
                fmt::format("{} closes before it opens; swap the two, or make two activities of it",
                            quote(node.key)));
  } else if (activity.closes - opens < activity.minutes) {
    read_.error(node.key_at,
                fmt::format("{} lasts {}, and is not open that long in the planned day, {}; change "
                            "'open', 'close' or 'lasts', or the day under 'planning'",
                            quote(node.key), schedule::format_duration(activity.minutes * 60),
                            hours_text(*goals_, 0, day)));
  }
}

void GoalLoader::read_needs(const YamlNode* node, learning::Activity& activity) const {
  for (const auto& [attribute, value] : by_attribute(node, "{energy: 2, wealth: {at_most: 50}}")) {
    const TargetRule need = read_bounds(*value, attribute);
    const auto is_spread = [](const std::optional<AmountRange>& range) {
      return range && range->least != range->most;
    };
    if (is_spread(need.at_least) || is_spread(need.at_most)) {
      read_.error(value->at,
                  "a need is the same for everyone; write a number, or {at_least: 2, "
                  "at_most: 8}");
    }
    if (need.at_least) activity.needs.low[attribute] = need.at_least->least;
    if (need.at_most) activity.needs.high[attribute] = need.at_most->most;
  }
}

void GoalLoader::read_limit(const Loading& loading, const YamlNode& node,
                            learning::Activity& activity) {
  const ActivityLimit limit{
      read_days(read_, node.find("days")),
      loading.condition(node.find("when"), behaviour::ConditionUse::kWatched)};
  if (limit.days == schedule::kEveryDay && limit.when == behaviour::kNoCondition) return;
  activity.limit = goals_->limits.size();
  goals_->limits.push_back(limit);
  rules_.limited.push_back(rules_.activities.size());
}

// An activity with several places becomes one activity for each place.
void GoalLoader::read_activity(const Loading& loading, const YamlNode& node, Schedule& pattern) {
  const YamlNode key{.kind = YamlNode::Kind::kScalar, .at = node.key_at, .text = node.key};
  learning::Activity activity{.name = read_.name(&key).value_or("")};
  read_hours(loading, node, activity);
  read_limit(loading, node, activity);
  read_needs(node.find("needs"), activity);
  const YamlNode* effects = read_.required(node, "effects", "{wealth: 2, energy: -1}");
  for (const auto& [attribute, value] : by_attribute(effects, "{wealth: 2, energy: -1}")) {
    activity.effects[attribute] = read_effect(value);
  }
  Row row{.written_at = node.key_at, .time = {.days = 0}};
  read_row_activity(loading, node, row);
  const YamlNode* with = node.find("with");

  const YamlNode* go = read_.required(node, "go", "market");
  if (go != nullptr && YamlReader::one_or_more(go).empty()) {
    read_.error(go->key_at, "this names no place; write a place, a tag or home, or a list of them");
  }
  for (const YamlNode& place : YamlReader::one_or_more(go)) {
    const std::optional<DestinationId> destination = loading.destination_named(&place, true);
    if (!destination) continue;
    std::vector<DestinationId>& known = goals_->destinations;
    const std::size_t index = std::ranges::find(known, *destination) - known.begin();
    if (index == learning::kPlacesMax || rules_.activities.size() == learning::kActivitiesMax) {
      read_.error(place.at, fmt::format("there may be {} activities, counting each place of one, "
                                        "at {} places besides home; join places under a tag",
                                        learning::kActivitiesMax - 1, learning::kPlacesMax - 1));
      return;
    }
    if (index == known.size()) {
      known.push_back(*destination);
      rules_.places.push_back(place.text);
    }
    activity.place = index;
    row.go = *destination;
    rules_.activities.push_back(activity);
    pattern.rows.push_back(row);
    goals_->arguments.push_back(with != nullptr && with->is_map() ? to_yaml_line(*with) : "");
  }
}

void GoalLoader::read_activities(Loading& loading) {
  const YamlNode* planning = loading.root.find("planning");
  if (planning != nullptr &&
      (planning->is_null() || !read_.is_map_of(planning, "the planning of days", kPlanningKeys))) {
    planning = nullptr;
  }
  const YamlNode* activities = loading.root.find("activities");
  if (activities == nullptr || activities->is_null()) return;
  if (!activities->is_map()) {
    read_.error(activities->at,
                "'activities' is a map; write each like `work: {go: market, do: "
                "keep_stall, effects: {wealth: 2}}`");
    return;
  }
  read_day(loading, planning);
  Schedule pattern{"planned", {builtin_row(loading, "idle", {.days = 0})}};
  for (const YamlNode& node : activities->items) {
    if (read_.is_map_of(&node, "an activity", kActivityKeys)) {
      read_activity(loading, node, pattern);
    }
  }
  pattern.rows.push_back(
      builtin_row(loading, "sleep", {goals_->moment_of(1, rules_.day_minutes).time_s()}));
  std::vector<schedule::RowTime> times;
  times.reserve(pattern.rows.size());
  for (const Row& row : pattern.rows) times.push_back(row.time);
  pattern.timetable = {times, loading.world.clock.weekday_of_day_one};
  goals_->pattern = loading.world.schedules.size();
  loading.world.schedules.push_back(std::move(pattern));

  const auto setting = [&](std::string_view key, double least, double most) {
    return read_.number(planning != nullptr ? planning->find(key) : nullptr, least, most);
  };
  const double typical = rules_.typical_effect();
  rules_.change_cost = static_cast<float>(
      setting("change_cost", 0, learning::kValueMax).value_or(kDefaultChangeCost * typical));
  goals_->whim = static_cast<float>(setting("variety", 0, 1).value_or(kDefaultVariety) * typical);
  goals_->diligence = static_cast<float>(setting("diligence", 0, 1).value_or(kDefaultDiligence));
  goals_->effort = setting("effort", kEffortMin, kEffortMax).value_or(1);
}

}  // namespace townsfolk::world
