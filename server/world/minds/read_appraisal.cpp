#include "server/world/minds/read_appraisal.h"

#include <fmt/core.h>

#include <array>

#include "server/world/keys/mind_keys.h"

namespace townsfolk::world {
namespace {

constexpr double kLoudnessMax = 10;
constexpr double kDistanceMaxM = 1000;
constexpr double kLongestS = 3600;
constexpr std::size_t kOccasionsMax = 1000;

void read_condition(const MindReader& in, const YamlNode* node, emotion::Condition& condition) {
  if (!in.read.is_map_of(node, "a condition", kAppraisalKeys)) return;
  const auto either = [&](std::string_view key, Words words) {
    const auto choice = in.one_of(node->find(key), fmt::format("kind of {}", quote(key)), words);
    return choice ? std::optional(*choice == 0) : std::nullopt;
  };
  condition = {.desirable = either("event", kGoodOrBad),
               .fortunate = either("fortune", kGoodOrBad),
               .likes_other = either("other", kLikedOrDisliked),
               .praiseworthy = either("act", kPraiseOrBlame),
               .own_act = either("by", kSelfOrOther),
               .appealing = either("thing", kAppealingOrRepellent)};
  if (const auto prospect = in.one_of(node->find("prospect"), "prospect", kProspectNames)) {
    condition.prospect = static_cast<emotion::Prospect>(*prospect);
  }
  const auto tests = [&](std::string_view key) { return node->find(key) != nullptr; };
  if (!node->items.empty() && !tests("event") && !tests("fortune") && !tests("act") &&
      !tests("thing")) {
    in.read.error(node->at,
                  "this condition appraises nothing; add 'event', 'fortune', 'act' or 'thing'");
  }
}

void read_occasion(const MindReader& in, const YamlNode& node, StimulusId id) {
  if (!in.read.is_map_of(&node, "a time when it happens", kHappensKeys)) return;
  const auto time = in.loading.time_of_day(in.read.required(node, "at", "\"12:00\""));
  const auto place = in.loading.destination_named(in.read.required(node, "place", "market"), false);
  const schedule::Weekdays days = read_days(in.read, node.find("days"));
  if (!time || !place || days == 0) return;
  if (in.rules.occasions.size() == kOccasionsMax) {
    in.read.error(
        node.at, fmt::format("stimuli happen at more than {} set times; use fewer", kOccasionsMax));
    return;
  }
  const Clock& clock = in.loading.world.clock;
  const schedule::RowTime row = schedule::weekly_time(*time, days, clock.sun);
  in.rules.occasions.push_back({id, *place, {{&row, 1}, clock.weekday_of_day_one}});
}

}  // namespace

void read_emotion(const MindReader& in, const YamlNode& node, EmotionRule& rule) {
  if (!in.read.is_map_of(&node, "an emotion", kEmotionKeys)) {
    return;
  }
  emotion::AppraisalRule& appraisal = rule.appraisal;
  read_condition(in, node.find("when"), appraisal.when);
  in.set(appraisal.near_m, node.find("near"), 0, kDistanceMaxM);
  in.set(appraisal.far_m, node.find("far"), 0, kDistanceMaxM);
  if (appraisal.near_m >= appraisal.far_m) {
    in.read.error(node.at, fmt::format("the near distance, {:g} m, is not less than the far one, "
                                       "{:g} m; lower 'near' or raise 'far'",
                                       appraisal.near_m, appraisal.far_m));
  }
  in.set_traits(appraisal.traits, node.find("traits"), -4, 4);
  appraisal.half_life_s = static_cast<float>(
      in.read.duration_s(node.find("half_life"), 0.5, kLongestS).value_or(appraisal.half_life_s));
  if (node.find("expressions") != nullptr) rule.expressions.clear();
  for (const YamlNode& item : YamlReader::one_or_more(node.find("expressions"))) {
    if (const auto name = in.read.name(&item))
      rule.expressions.push_back(in.expression_id(*name, item.at));
  }
  in.set_choice(rule.resolves, node.find("resolves"), "emotion", emotion::kEmotionNames);
  in.set_choice(rule.reaction, node.find("react"), "errand", names_of(in.rules.errands));
  in.set(rule.reaction_above, node.find("react_above"), 0, 1);
  const YamlNode* on_any_row = node.find("react_on_any_row");
  rule.reacts_on_any_row = in.read.flag(on_any_row).value_or(rule.reacts_on_any_row);
  if (on_any_row != nullptr && rule.reacts_on_any_row && !rule.reaction) {
    in.read.error(on_any_row->at,
                  "this emotion has no reaction to start; add 'react' with the name of an errand");
  }
}

void read_stimulus(const MindReader& in, const YamlNode& node, StimulusId id) {
  if (node.is_null() || !in.read.is_map_of(&node, "a stimulus", kStimulusKeys)) {
    return;
  }
  StimulusRule& rule = in.rules.stimuli[id];
  rule.visible = in.read.flag(node.find("visible")).value_or(rule.visible);
  in.set(rule.loudness, node.find("loudness"), 0, kLoudnessMax);
  in.set_ticks(rule.ticks, node.find("lasts"), 0, kLongestS);
  rule.motive = static_cast<emotion::Motive>(
      in.one_of(node.find("motive"), "motive", emotion::kMotiveNames).value_or(rule.motive));
  in.set(rule.raises, node.find("raises"), -1, 1);
  in.set(rule.situation.desirability, node.find("desirability"), -1, 1);
  in.set(rule.situation.praiseworthiness, node.find("praiseworthiness"), -1, 1);
  in.set(rule.situation.appeal, node.find("appeal"), -1, 1);
  if (const auto prospect = in.one_of(node.find("prospect"), "prospect", kProspectNames)) {
    rule.situation.prospect = static_cast<emotion::Prospect>(*prospect);
  }
  rule.news = in.read.flag(node.find("news")).value_or(rule.news);
  for (const YamlNode& item : YamlReader::one_or_more(node.find("happens")))
    read_occasion(in, item, id);
}

void read_errand(const MindReader& in, const YamlNode& node, Errand& errand) {
  if (!in.read.is_map_of(&node, "an errand", kErrandKeys)) return;
  if (node.find("go") != nullptr) errand.go = in.loading.row_destination(node.find("go"));
  if (!errand.activity) in.read.required(node, "do", "idle");
  in.set_activity(errand.activity, node);
  in.set_ticks(errand.ticks, node.find("for"), 1, kLongestS);
  in.set(errand.pace, node.find("pace"), 0.1, 4);
  in.set_ticks(errand.wait_ticks, node.find("wait"), 1, kLongestS);
}

void read_lesson(const MindReader& in, const YamlNode& node, Lesson& lesson) {
  if (!in.read.is_map_of(&node, "a lesson", kLessonKeys)) return;
  const std::vector<std::string_view> stimuli = names_of(in.rules.stimuli);
  lesson.cue = in.one_of(in.read.required(node, "when", "bang"), "stimulus", stimuli).value_or(0);
  lesson.errand = in.one_of(in.read.required(node, "errand", "take_fright"), "errand",
                            names_of(in.rules.errands))
                      .value_or(0);
  lesson.taught_by = in.one_of(node.find("taught_by"), "stimulus", stimuli);
}

}  // namespace townsfolk::world
