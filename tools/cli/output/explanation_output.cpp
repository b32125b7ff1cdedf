#include "tools/cli/output/explanation_output.h"

#include <fmt/format.h>

#include <algorithm>

#include "cognition/schedule/time_text.h"
#include "tools/cli/output/creature_output.h"
#include "tools/cli/output/goal_output.h"
#include "tools/cli/output/mind_output.h"
#include "tools/cli/output/plain_text.h"

namespace townsfolk::cli {
namespace {

// The end of the day is 24:00:00.
std::string clock_text(double second) {
  if (!(second >= 0 && second < schedule::kSecondsPerDay)) return "24:00:00";
  return schedule::format_time_of_day(static_cast<std::int32_t>(second));
}

Json position_json(const v1::Point& point) { return {point.x(), point.y(), point.z()}; }

Json values_json(const google::protobuf::RepeatedPtrField<v1::AttributeValue>& values) {
  Json result = Json::object();
  for (const v1::AttributeValue& value : values) {
    Json& written = result[value.name()];
    if (value.has_flag()) written = value.flag();
    if (value.has_number()) written = value.number();
    if (value.has_text()) written = value.text();
    if (value.has_json()) written = Json::parse(value.json(), nullptr, /*allow_exceptions=*/false);
  }
  return result;
}

void add_values(std::string_view title, std::string_view prefix,
                const google::protobuf::RepeatedPtrField<v1::AttributeValue>& values,
                std::vector<std::string>& lines) {
  if (!values.empty()) lines.insert(lines.end(), {"", std::string(title)});
  for (const v1::AttributeValue& value : values) {
    std::string text = value.has_text() ? '"' + value.text() + '"' : value.json();
    if (value.has_flag()) text = fmt::format("{}", value.flag());
    if (value.has_number()) text = fmt::format("{}", value.number());
    lines.push_back(plain_line(fmt::format("  {}{} = {}", prefix, value.name(), text)));
  }
}

std::string row_line(const v1::Explanation::Row& row) {
  std::string line = fmt::format(
      "{} {} {:11}  {} at {}", row.current() ? '>' : ' ', clock_text(row.from_s()),
      row.skipped() ? "skipped" : "to " + clock_text(row.until_s()), row.activity(), row.go());
  if (!row.when().empty()) line += (row.skipped() ? ", only when " : ", because ") + row.when();
  return line + (row.interruptible() ? "" : " (not interruptible)");
}

}  // namespace

Json explanation_json(const v1::Explanation& npc) {
  Json result = {
      {"npc", npc.npc_id()},
      {"name", npc.name()},
      {"role", npc.role()},
      {"home", npc.home()},
      {"status", npc.status()},
      {"indoors", npc.indoors()},
      {"pos", position_json(npc.position())},
      {"day", npc.now().day()},
      {"time", clock_text(npc.now().second())},
      {"calendar", std::vector<std::string>(npc.calendar().begin(), npc.calendar().end())},
      {"own", Json::object()},
      {"attributes", values_json(npc.attributes())},
      {"town", values_json(npc.town_values())},
      {"schedule", npc.schedule()}};
  for (const auto& own : npc.own_places()) result["own"][own.name()] = own.place();
  for (const char* list : {"today", "route", "running_path", "decisions"})
    result[list] = Json::array();
  for (const auto& row : npc.today()) {
    result["today"].push_back({{"from", clock_text(row.from_s())},
                               {"until", clock_text(row.until_s())},
                               {"go", row.go()},
                               {"do", row.activity()},
                               {"arrive_by", row.arrive_by()},
                               {"interruptible", row.interruptible()},
                               {"when", row.when()},
                               {"skipped", row.skipped()},
                               {"current", row.current()}});
  }
  for (const v1::Point& point : npc.route()) result["route"].push_back(position_json(point));
  for (const auto& node : npc.running_path()) {
    result["running_path"].push_back(
        {{"id", node.node_id()}, {"depth", node.depth()}, {"label", node.label()}});
  }
  for (const auto& decision : npc.decisions()) {
    result["decisions"].push_back({{"day", decision.at().day()},
                                   {"time", clock_text(decision.at().second())},
                                   {"text", decision.text()}});
  }
  if (npc.has_mind()) result["mind"] = mind_json(npc.mind());
  if (npc.has_goal()) result["goal"] = goal_json(npc.goal());
  if (npc.has_creature()) result["creature"] = creature_json(npc.creature());
  return result;
}

std::vector<std::string> explanation_lines(const v1::Explanation& npc) {
  std::vector<std::string> lines;
  const auto add = [&lines](std::string line) { lines.push_back(plain_line(std::move(line))); };
  add(fmt::format("{}{}{}, id {}{}{}", npc.name(), npc.name().empty() ? "" : ", ", npc.role(),
                  npc.npc_id(), npc.home().empty() ? "" : ", lives at ", npc.home()));
  add(fmt::format("Day {}, {}, {}at ({:.1f}, {:.1f}): {}", npc.now().day(),
                  clock_text(npc.now().second()), npc.indoors() ? "indoors " : "",
                  npc.position().x(), npc.position().z(), npc.status()));
  if (!npc.calendar().empty()) {
    add(fmt::format("Calendar: {}", fmt::join(npc.calendar(), ", ")));
  }
  if (npc.has_goal()) {
    add("");
    for (const std::string& line : goal_lines(npc.goal())) add(line);
  }
  if (npc.has_creature()) {
    for (const std::string& line : creature_lines(npc.creature())) add(line);
  } else {
    lines.insert(lines.end(), {"", "Schedule"});
  }
  for (const auto& row : npc.today()) add(row_line(row));
  if (!npc.own_places().empty()) lines.insert(lines.end(), {"", "Own places"});
  for (const auto& own : npc.own_places()) {
    add(fmt::format("  {}: {}", own.name(), own.place()));
  }
  add_values("Attributes", "$", npc.attributes(), lines);
  add_values("Town", "$town.", npc.town_values(), lines);
  if (!npc.route().empty()) lines.insert(lines.end(), {"", "Route"});
  for (const v1::Point& point : npc.route())
    add(fmt::format("  ({:.1f}, {:.1f})", point.x(), point.z()));
  if (!npc.running_path().empty()) lines.insert(lines.end(), {"", "Tree"});
  for (const auto& node : npc.running_path()) {
    add(std::string(2 + 2 * std::min(node.depth(), 100U), ' ') + node.label());
  }
  if (npc.has_mind()) {
    for (const std::string& line : mind_lines(npc.mind())) add(line);
  }
  if (!npc.decisions().empty()) lines.insert(lines.end(), {"", "Decisions"});
  for (const auto& decision : npc.decisions()) {
    add(fmt::format("  {}  {}", clock_text(decision.at().second()), decision.text()));
  }
  return lines;
}

}  // namespace townsfolk::cli
