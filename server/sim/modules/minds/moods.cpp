#include "server/sim/modules/minds/moods.h"

#include <algorithm>
#include <cmath>
#include <string>

namespace townsfolk::sim {
namespace {

// Clients are not told of a smaller change of intensity than this, in 255ths.
constexpr int kShownStep = 24;
// An expression that a tree chose lasts for one level of the emotion. An emotion has at least this
// many levels.
constexpr std::size_t kLevelsMin = 3;

// Gives which of so many equal levels an intensity is in, counted from 0.
std::size_t level_of(float intensity, std::size_t levels) {
  return std::min(static_cast<std::size_t>(intensity * static_cast<float>(levels)), levels - 1);
}

bool satisfies(const world::MotiveRule& rule, proto::NameId activity) {
  return std::ranges::count(rule.satisfying_activities, activity) > 0;
}

}  // namespace

float motive_level(const world::Character& character, const Mind& mind, std::size_t motive,
                   double now_s) {
  if (!character.has(world::kMotives)) return mind.motives[motive];
  const world::MotiveRule& rule = character.motives[motive];
  const auto hours = static_cast<float>((now_s - mind.motives_at_s) / 3600);
  return rule.drive.after(mind.motives[motive], hours, satisfies(rule, mind.activity));
}

void update_motives(const world::Character& character, Mind& mind, double now_s) {
  for (std::size_t motive = 0; motive < emotion::kMotiveCount; ++motive)
    mind.motives[motive] = motive_level(character, mind, motive, now_s);
  mind.motives_at_s = now_s;
}

Moods::Moods(const MindPool& pool, BehaviourTrees& trees)
    : pool_(pool), town_(pool.town), trees_(trees) {
  for (std::size_t emotion = 0; emotion < events_.size(); ++emotion) {
    events_[emotion] = town_.world.program.find_text(emotion::kEmotionNames[emotion]);
  }
}

float Moods::level(const Mind& mind, emotion::Motive motive) const {
  return motive_level(pool_.character(mind), mind, motive, town_.elapsed_game_s());
}

bool Moods::is_motivated(const Mind& mind, emotion::Motive motive) const {
  return level(mind, motive) >= pool_.character(mind).motives[motive].drive.threshold;
}

void Moods::shift(Mind& mind, emotion::Motive motive, float by) const {
  if (by == 0 || !pool_.has(mind, world::kMotives)) return;
  update_motives(pool_.character(mind), mind, town_.elapsed_game_s());
  mind.motives[motive] =
      pool_.character(mind).motives[motive].drive.shifted(mind.motives[motive], by);
}

void Moods::count_as_done(Mind& mind, proto::NameId activity, proto::Tick ticks) const {
  const auto hours = static_cast<float>(static_cast<double>(ticks) * town_.game_s_per_tick / 3600);
  for (std::size_t motive = 0; motive < emotion::kMotiveCount; ++motive) {
    const world::MotiveRule& rule = pool_.character(mind).motives[motive];
    shift(mind, static_cast<emotion::Motive>(motive),
          (rule.drive.rate_per_h(satisfies(rule, activity)) -
           rule.drive.rate_per_h(satisfies(rule, mind.activity))) *
              hours);
  }
}

void Moods::follow_activity(Mind& mind) const {
  const proto::NameId activity = town_.entities.shown(mind.npc).activity;
  if (activity == mind.activity) return;
  update_motives(pool_.character(mind), mind, town_.elapsed_game_s());
  mind.activity = activity;
}

std::optional<emotion::Motive> Moods::urge(const Mind& mind, proto::Tick ticks_ahead) const {
  const world::Character& character = pool_.character(mind);
  if (town_.tick + ticks_ahead < mind.next_urge_tick) return std::nullopt;
  const double at_s =
      town_.elapsed_game_s() + static_cast<double>(ticks_ahead) * town_.game_s_per_tick;
  std::optional<emotion::Motive> highest;
  float highest_level = 0;
  for (std::size_t index = 0; index < emotion::kMotiveCount && character.has(world::kMotives);
       ++index) {
    const auto motive = static_cast<emotion::Motive>(index);
    const float now =
        character.motives[motive].errand ? motive_level(character, mind, motive, at_s) : 0;
    if (now < character.motives[motive].urge || now <= highest_level) continue;
    highest = motive;
    highest_level = now;
  }
  return highest;
}

void Moods::begin(const Mind& mind, Felt felt, const world::StimulusRule& stimulus) {
  ++begun_[felt.emotion];
  if (const auto event = events_[felt.emotion]) trees_.post(mind.npc, *event, felt.intensity);
  if (!town_.recording) return;
  town_.note(mind.npc, "felt",
             {{"emotion", std::string(emotion::kEmotionNames[felt.emotion])},
              {"intensity", felt.intensity},
              {"stimulus", stimulus.name}});
}

Moods::Appraisal Moods::appraise(Mind& mind, const world::StimulusRule& stimulus,
                                 const emotion::Situation& situation, float distance_m,
                                 float share) {
  Appraisal appraisal;
  if (!pool_.has(mind, world::kEmotion) || !is_motivated(mind, stimulus.motive)) return appraisal;
  const float motive = level(mind, stimulus.motive);
  const emotion::Feelings before = mind.feelings;
  for (std::size_t index = 0; index < emotion::kEmotionNames.size(); ++index) {
    const world::EmotionRule& rule = pool_.rules.emotions[index];
    const Felt felt{
        static_cast<emotion::Emotion>(index),
        share * rule.appraisal.intensity(situation, mind.personality, motive, distance_m)};
    if (felt.intensity < emotion::kIntensityMin) continue;
    if (rule.resolves) {
      if (before.intensity(*rule.resolves, pool_.tick()) == 0) continue;
      mind.feelings.end(*rule.resolves);
      mind.expression = 0;
    }
    if (felt.emotion == emotion::kFear) appraisal.fear = felt.intensity;
    if (!mind.feelings.raise(felt, rule.appraisal.half_life_s * proto::kTicksPerSecond,
                             pool_.tick()))
      continue;
    if (before.intensity(felt.emotion, pool_.tick()) == 0) begin(mind, felt, stimulus);
    if (rule.reaction && felt.intensity >= rule.reaction_above &&
        felt.intensity > appraisal.reaction.value_or(Felt{}).intensity) {
      appraisal.reaction = felt;
    }
  }
  if (is_shown_stale(mind)) show(mind);
  return appraisal;
}

void Moods::end_faded_expression(Mind& mind) const {
  for (std::size_t index = 0; index < emotion::kEmotionNames.size() && mind.expression != 0;
       ++index) {
    const std::vector<proto::NameId>& own = pool_.rules.emotions[index].expressions;
    const auto found = std::ranges::find(own, mind.expression);
    if (found == own.end()) continue;
    const auto level = static_cast<std::size_t>(found - own.begin());
    const auto calls_for_it = [&](float intensity) {
      return intensity > 0 && level_of(intensity, own.size()) >= level;
    };
    const float before = mind.feelings.intensity(index, pool_.tick() - pool_.rules.glance_ticks);
    const float now = mind.feelings.intensity(index, pool_.tick());
    if ((calls_for_it(before) && !calls_for_it(now)) || (before > 0 && now == 0))
      mind.expression = 0;
  }
}

bool Moods::is_as_shown(const Mind& mind, proto::Feeling face) const {
  if (face.emotion != mind.shown.emotion) return false;
  if (face.emotion == 0) return true;
  const std::size_t levels =
      std::max(pool_.rules.emotions[face.emotion - 1].expressions.size(), kLevelsMin);
  const auto level = [&](proto::Feeling one) {
    return level_of(static_cast<float>(one.intensity) / UINT8_MAX, levels);
  };
  return level(face) == level(mind.shown);
}

proto::Feeling Moods::face_of(const Mind& mind) const {
  const std::optional<Felt> felt = mind.feelings.strongest(pool_.tick());
  proto::Feeling face;
  if (felt) {
    const std::vector<proto::NameId>& expressions = pool_.rules.emotions[felt->emotion].expressions;
    face = {static_cast<std::uint8_t>(felt->emotion + 1),
            static_cast<std::uint8_t>(std::lround(felt->intensity * UINT8_MAX)),
            expressions.empty() ? proto::NameId{0}
                                : expressions[level_of(felt->intensity, expressions.size())]};
  }
  if (mind.expression != 0 && is_as_shown(mind, face)) face.expression = mind.expression;
  return face;
}

bool Moods::is_shown_stale(const Mind& mind) const {
  const proto::Feeling face = face_of(mind);
  return face.emotion != mind.shown.emotion || face.expression != mind.shown.expression ||
         std::abs(face.intensity - mind.shown.intensity) >= kShownStep;
}

void Moods::show(Mind& mind) {
  const proto::Feeling face = face_of(mind);
  if (!is_as_shown(mind, face)) mind.expression = 0;
  mind.shown = face;
  town_.entities.set_feeling(mind.npc, face);
}

}  // namespace townsfolk::sim
