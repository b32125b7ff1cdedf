#include "tools/cli/output/goal_output.h"

#include <absl/strings/str_join.h>

#include "cognition/schedule/time_text.h"
#include "server/world/rules/target_text.h"
#include "townsfolk/v1/goals.pb.h"

namespace townsfolk::cli {
namespace {

std::string stretch_time(double second) {
  const bool valid = second >= 0 && second < schedule::kSecondsPerDay;
  return schedule::format_time_of_day(valid ? static_cast<std::int32_t>(second) : 0);
}

Json allowed_json(const v1::GoalView::Allowed& allowed) {
  Json hours = Json::array();
  for (const auto& span : allowed.hours()) {
    hours.push_back(
        {{"from", stretch_time(span.from_s())}, {"until", stretch_time(span.until_s())}});
  }
  return {{"when", allowed.when()}, {"hours", hours}};
}

std::string allowed_line(const v1::GoalView::Allowed& allowed) {
  std::vector<std::string> spans;
  for (const auto& span : allowed.hours()) {
    spans.push_back(
        fmt::format("from {} to {}", stretch_time(span.from_s()), stretch_time(span.until_s())));
  }
  return fmt::format("  {} is {}{}", allowed.activity(), world::allowed_text(spans),
                     allowed.when().empty() ? "" : fmt::format(" (when: {})", allowed.when()));
}

}  // namespace

Json goal_json(const v1::GoalView& goal) {
  Json result = {{"days", goal.days()},
                 {"days_left", goal.days_left()},
                 {"nightfalls", goal.nightfalls()},
                 {"planned_because", goal.planned_because()},
                 {"attributes", Json::object()},
                 {"plan", Json::array()}};
  for (const auto& attribute : goal.attributes()) {
    Json& shown = result["attributes"][attribute.name()];
    shown = {{"value", attribute.value()},
             {"expected", attribute.expected()},
             {"reached", attribute.reached()},
             {"history", attribute.history()}};
    if (attribute.has_at_least()) shown["at_least"] = attribute.at_least();
    if (attribute.has_at_most()) shown["at_most"] = attribute.at_most();
  }
  for (const auto& stretch : goal.plan()) {
    result["plan"].push_back({{"activity", stretch.activity()},
                              {"from", stretch_time(stretch.from_s())},
                              {"until", stretch_time(stretch.until_s())},
                              {"current", stretch.current()}});
  }
  for (const auto& allowed : goal.allowed()) {
    result["allowed"][allowed.activity()] = allowed_json(allowed);
  }
  return result;
}

std::vector<std::string> goal_lines(const v1::GoalView& goal) {
  std::vector<std::string> lines = {
      fmt::format("Goal, day {} of {}", goal.days() - goal.days_left() + 1, goal.days())};
  for (const auto& attribute : goal.attributes()) {
    const std::string target = world::target_text(
        attribute.has_at_least() ? std::optional(attribute.at_least()) : std::nullopt,
        attribute.has_at_most() ? std::optional(attribute.at_most()) : std::nullopt);
    std::string line = fmt::format("  {} {}, and {} by nightfall", attribute.name(),
                                   attribute.value(), attribute.expected());
    if (!target.empty()) {
      line += fmt::format("; {} {}; so far {}", attribute.reached() ? "has reached" : "wants",
                          target, absl::StrJoin(attribute.history(), ", "));
    }
    lines.push_back(line);
  }
  for (const auto& allowed : goal.allowed()) lines.push_back(allowed_line(allowed));
  lines.push_back(goal.planned_because().empty() ? "  No plan yet"
                                                 : "  Planned because " + goal.planned_because());
  for (const auto& stretch : goal.plan()) {
    lines.push_back(fmt::format("{} {} to {}  {}", stretch.current() ? '>' : ' ',
                                stretch_time(stretch.from_s()), stretch_time(stretch.until_s()),
                                stretch.activity()));
  }
  return lines;
}

}  // namespace townsfolk::cli
