#include "tools/cli/output/mind_output.h"

#include <fmt/core.h>

#include <cmath>

#include "cognition/perception/senses.h"
#include "cognition/schedule/time_text.h"
#include "townsfolk/v1/mind.pb.h"

namespace townsfolk::cli {
namespace {

long whole_degrees(float radians) { return std::lround(radians / perception::kRadPerDegree); }

template <typename Levels>
Json levels_json(const Levels& levels) {
  Json by_name = Json::object();
  for (const auto& each : levels) by_name[each.name()] = each.level();
  return by_name;
}

template <typename Levels>
std::string levels_text(const Levels& levels) {
  std::string text;
  for (const auto& each : levels)
    text += fmt::format("{}{} {:.2f}", text.empty() ? "" : ", ", each.name(), each.level());
  return text;
}

std::string forgetting_text(const v1::MindView::Memory& memory) {
  constexpr float kCenturyS = 100.0F * 365 * schedule::kSecondsPerDay;
  if (memory.stage() != "long") return "";
  const std::string recalls =
      fmt::format("{} recall{}", memory.count(), memory.count() == 1 ? "" : "s");
  if (!(memory.forgotten_in_s() < kCenturyS)) return fmt::format(" ({}, kept for good)", recalls);
  return fmt::format(" ({}, forgotten in {})", recalls,
                     schedule::format_duration(std::ceil(memory.forgotten_in_s() / 60) * 60.0));
}

}  // namespace

Json mind_json(const v1::MindView& mind) {
  Json result = {{"faculties", std::vector(mind.faculties().begin(), mind.faculties().end())},
                 {"personality", levels_json(mind.personality())},
                 {"motives", levels_json(mind.motives())},
                 {"emotions", levels_json(mind.emotions())},
                 {"expression", mind.expression()},
                 {"cells_used", mind.cells_used()},
                 {"cells_max", mind.cells_max()},
                 {"memories", Json::array()}};
  if (mind.has_senses()) {
    const v1::MindView::Senses& senses = mind.senses();
    result["sight"] = {{"range", senses.sight_m()},
                       {"left", whole_degrees(senses.left_rad())},
                       {"right", whole_degrees(senses.right_rad())},
                       {"lower", whole_degrees(senses.lower_rad())},
                       {"upper", whole_degrees(senses.upper_rad())}};
    result["hearing"] = {{"sideways", senses.hearing_sideways_m()},
                         {"ahead", senses.hearing_ahead_m()},
                         {"up", senses.hearing_up_m()}};
  }
  for (const v1::MindView::Memory& memory : mind.memories()) {
    Json entry = {{"kind", memory.kind()},
                  {"stage", memory.stage()},
                  {"about", memory.about()},
                  {"strength", memory.strength()},
                  {"count", memory.count()}};
    if (memory.stage() == "long") {
      entry["age_s"] = memory.age_s();
      entry["forgotten_in_s"] = memory.forgotten_in_s();
    }
    result["memories"].push_back(std::move(entry));
  }
  return result;
}

std::vector<std::string> mind_lines(const v1::MindView& mind) {
  std::vector<std::string> lines = {"", "Mind",
                                    "  Personality  " + levels_text(mind.personality())};
  if (mind.has_senses()) {
    const v1::MindView::Senses& senses = mind.senses();
    lines.push_back(fmt::format(
        "  Senses       sees {:g} m, from {} to {} degrees; hears {:g} m sideways and {:g} m ahead",
        senses.sight_m(), whole_degrees(senses.left_rad()), whole_degrees(senses.right_rad()),
        senses.hearing_sideways_m(), senses.hearing_ahead_m()));
  }
  if (!mind.motives().empty()) lines.push_back("  Motives      " + levels_text(mind.motives()));
  if (!mind.emotions().empty()) lines.push_back("  Emotions     " + levels_text(mind.emotions()));
  if (!mind.expression().empty()) lines.push_back("  Expression   " + mind.expression());
  if (mind.memories().empty()) return lines;
  lines.emplace_back();
  lines.push_back(
      fmt::format("Memories, in {} of {} long-term cells", mind.cells_used(), mind.cells_max()));
  for (const v1::MindView::Memory& memory : mind.memories()) {
    lines.push_back(fmt::format("  {:.2f}  {:7} {:7} {}{}", memory.strength(), memory.stage(),
                                memory.kind(), memory.about(), forgetting_text(memory)));
  }
  return lines;
}

}  // namespace townsfolk::cli
