// The rules of what happens, what is felt about it, and what is done.
#include <fmt/core.h>

#include <array>

#include "server/world/minds/mind_reader.h"

namespace townsfolk::world {
namespace {

constexpr std::array<std::string_view, 4> kProspectNames = {"actual", "possible", "confirmed",
                                                            "disconfirmed"};
constexpr double kLoudnessMax = 10;
constexpr double kDistanceMaxM = 1000;
constexpr double kLongestS = 3600;
constexpr std::size_t kOccasionsMax = 1000;

}  // namespace

void MindReader::read_condition(const YamlNode* node, emotion::Condition& condition) const {
  if (!read_.is_map_of(node, "a condition",
                       {"event", "prospect", "fortune", "other", "act", "by", "thing"}))
    return;
  const auto either = [&](std::string_view key, std::string_view yes, std::string_view no) {
    const auto choice =
        one_of(node->find(key), fmt::format("kind of {}", quote(key)), std::array{yes, no});
    return choice ? std::optional(*choice == 0) : std::nullopt;
  };
  condition = {.desirable = either("event", "good", "bad"),
               .fortunate = either("fortune", "good", "bad"),
               .likes_other = either("other", "liked", "disliked"),
               .praiseworthy = either("act", "praiseworthy", "blameworthy"),
               .own_act = either("by", "self", "other"),
               .appealing = either("thing", "appealing", "repellent")};
  if (const auto prospect = one_of(node->find("prospect"), "prospect", kProspectNames)) {
    condition.prospect = static_cast<emotion::Prospect>(*prospect);
  }
  const auto tests = [&](std::string_view key) { return node->find(key) != nullptr; };
  if (!node->items.empty() && !tests("event") && !tests("fortune") && !tests("act") &&
      !tests("thing")) {
    read_.error(node->at,
                "this condition appraises nothing; add 'event', 'fortune', 'act' or 'thing'");
  }
}

void MindReader::read_emotion(const YamlNode& node, EmotionRule& rule) const {
  if (!read_.is_map_of(&node, "an emotion",
                       {"when", "near", "far", "traits", "half_life", "expressions", "resolves",
                        "react", "react_above"})) {
    return;
  }
  emotion::AppraisalRule& appraisal = rule.appraisal;
  read_condition(node.find("when"), appraisal.when);
  set(appraisal.near_m, node.find("near"), 0, kDistanceMaxM);
  set(appraisal.far_m, node.find("far"), 0, kDistanceMaxM);
  if (appraisal.near_m >= appraisal.far_m) {
    read_.error(node.at, fmt::format("the near distance, {:g} m, is not less than the far one, "
                                     "{:g} m; lower 'near' or raise 'far'",
                                     appraisal.near_m, appraisal.far_m));
  }
  set_traits(appraisal.traits, node.find("traits"), -4, 4);
  appraisal.half_life_s = static_cast<float>(
      read_.duration_s(node.find("half_life"), 0.5, kLongestS).value_or(appraisal.half_life_s));
  if (node.find("expressions") != nullptr) rule.expressions.clear();
  for (const YamlNode& item : YamlReader::one_or_more(node.find("expressions"))) {
    if (const auto name = read_.name(&item))
      rule.expressions.push_back(expression_id(*name, item.at));
  }
  set_choice(rule.resolves, node.find("resolves"), "emotion", emotion::kEmotionNames);
  set_choice(rule.reaction, node.find("react"), "errand", names_of(rules_.errands));
  set(rule.reaction_above, node.find("react_above"), 0, 1);
}

void MindReader::read_stimulus(const YamlNode& node, StimulusId id) {
  if (node.is_null() ||
      !read_.is_map_of(&node, "a stimulus",
                       {"visible", "loudness", "lasts", "motive", "raises", "desirability",
                        "prospect", "praiseworthiness", "appeal", "news", "happens"})) {
    return;
  }
  StimulusRule& rule = rules_.stimuli[id];
  rule.visible = read_.flag(node.find("visible")).value_or(rule.visible);
  set(rule.loudness, node.find("loudness"), 0, kLoudnessMax);
  set_ticks(rule.ticks, node.find("lasts"), 0, kLongestS);
  rule.motive = static_cast<emotion::Motive>(
      one_of(node.find("motive"), "motive", emotion::kMotiveNames).value_or(rule.motive));
  set(rule.raises, node.find("raises"), -1, 1);
  set(rule.situation.desirability, node.find("desirability"), -1, 1);
  set(rule.situation.praiseworthiness, node.find("praiseworthiness"), -1, 1);
  set(rule.situation.appeal, node.find("appeal"), -1, 1);
  if (const auto prospect = one_of(node.find("prospect"), "prospect", kProspectNames)) {
    rule.situation.prospect = static_cast<emotion::Prospect>(*prospect);
  }
  rule.news = read_.flag(node.find("news")).value_or(rule.news);
  for (const YamlNode& item : YamlReader::one_or_more(node.find("happens")))
    read_occasion(item, id);
}

void MindReader::read_occasion(const YamlNode& node, StimulusId id) {
  if (!read_.is_map_of(&node, "a time when it happens", {"at", "days", "place"})) return;
  const auto time = loading_.time_of_day(read_.required(node, "at", "\"12:00\""));
  const auto place = loading_.destination_named(read_.required(node, "place", "market"), false);
  const schedule::Weekdays days = read_days(read_, node.find("days"));
  if (!time || !place || days == 0) return;
  if (rules_.occasions.size() == kOccasionsMax) {
    read_.error(node.at,
                fmt::format("stimuli happen at more than {} set times; use fewer", kOccasionsMax));
    return;
  }
  const Clock& clock = loading_.world.clock;
  const schedule::RowTime row = schedule::weekly_time(*time, days, clock.sun);
  rules_.occasions.push_back({id, *place, {{&row, 1}, clock.weekday_of_day_one}});
}

void MindReader::read_errand(const YamlNode& node, Errand& errand) const {
  if (!read_.is_map_of(&node, "an errand", {"go", "do", "with", "for", "pace"})) return;
  if (node.find("go") != nullptr) errand.go = loading_.destination_named(node.find("go"), true);
  if (!errand.activity) read_.required(node, "do", "idle");
  set_activity(errand.activity, node);
  set_ticks(errand.ticks, node.find("for"), 1, kLongestS);
  set(errand.pace, node.find("pace"), 0.1, 4);
}

void MindReader::read_lesson(const YamlNode& node, Lesson& lesson) const {
  if (!read_.is_map_of(&node, "a lesson", {"when", "errand", "taught_by"})) return;
  const std::vector<std::string_view> stimuli = names_of(rules_.stimuli);
  lesson.cue = one_of(read_.required(node, "when", "bang"), "stimulus", stimuli).value_or(0);
  lesson.errand =
      one_of(read_.required(node, "errand", "take_fright"), "errand", names_of(rules_.errands))
          .value_or(0);
  lesson.taught_by = one_of(node.find("taught_by"), "stimulus", stimuli);
}

}  // namespace townsfolk::world
