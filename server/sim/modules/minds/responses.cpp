#include "server/sim/modules/minds/responses.h"

#include <fmt/core.h>

#include <cmath>
#include <string>
#include <utility>

namespace townsfolk::sim {
namespace {

// A deed that changes regard by this much puts the doer into long-term memory.
constexpr float kMemorableRegard = 0.15F;

// Gives the word that joins the emotion to its object, as in "fear of" and "anger at".
std::string_view preposition_after(emotion::Emotion emotion) {
  const std::string_view name = emotion::kEmotionNames[emotion];
  return name == "fear" || name == "hope" || name == "hate" || name == "love" ? "of" : "at";
}

}  // namespace

Responses::Responses(const MindPool& pool, const Memories& memories,
                     const Acquaintances& acquaintances, const News& news, Moods& moods,
                     Avoidance& avoidance, Errands& errands, Lessons& lessons,
                     BehaviourTrees& trees)
    : pool_(pool),
      memories_(memories),
      acquaintances_(acquaintances),
      news_(news),
      moods_(moods),
      avoidance_(avoidance),
      errands_(errands),
      lessons_(lessons),
      trees_(trees) {
  for (const world::StimulusRule& rule : pool.rules.stimuli)
    events_.push_back(pool.town.world.program.find_text(rule.name));
}

emotion::Situation Responses::situation_for(const Mind& mind, const Stimulus& stimulus) const {
  emotion::Situation situation = pool_.rules.stimuli[stimulus.kind].situation;
  situation.own_act = stimulus.actor == mind.subject();
  if (stimulus.target.sort != 0 && stimulus.target != mind.subject()) {
    situation.fortune = std::exchange(situation.desirability, 0);
    situation.likes_other = acquaintances_.regard(mind, stimulus.target) >= 0;
  }
  // An NPC feels no hope, fear, love or hate for its own act.
  if (situation.own_act && situation.prospect == emotion::Prospect::kPossible)
    situation.desirability = 0;
  if (situation.own_act) situation.appeal = 0;
  return situation;
}

void Responses::note(const Mind& mind, const Stimulus& stimulus, Sensation sensation) const {
  const char* if_seen = sensation.heard ? "both" : "sight";
  pool_.town.note(mind.npc, "perceived",
                  {{"stimulus", pool_.rules.stimuli[stimulus.kind].name},
                   {"by", std::string(sensation.seen ? if_seen : "hearing")},
                   {"distance", sensation.distance_m}});
}

void Responses::notice(Mind& mind, const Stimulus& stimulus, Sensation sensation) {
  const world::StimulusRule& rule = pool_.rules.stimuli[stimulus.kind];
  ++perceived_;
  moods_.shift(mind, rule.motive, rule.raises);
  lessons_.perceive(mind, stimulus.kind);
  memories_.activate(mind, stimulus_topic(stimulus.kind));
  if (const auto event = events_[stimulus.kind])
    trees_.post(mind.npc, *event, sensation.distance_m);
}

void Responses::judge_actor(Mind& mind, const Stimulus& stimulus) const {
  if (stimulus.actor.sort == 0 || stimulus.actor == mind.subject()) return;
  const float change =
      regard_for_deed(pool_.rules.stimuli[stimulus.kind], stimulus.target == mind.subject());
  if (std::abs(change) >= kMemorableRegard) acquaintances_.deal_with(mind, stimulus.actor);
  acquaintances_.change_regard(mind, stimulus.actor, change);
}

void Responses::remember(Mind& mind, const Stimulus& stimulus, const Percept& percept,
                         const Moods::Appraisal& appraisal) {
  const bool shuns = appraisal.fear >= pool_.rules.memory.shun_above;
  if (!percept.is_first && !percept.is_first_sight && !shuns) return;
  const bool seen = percept.sensation.seen;
  Report report{stimulus.position.x, stimulus.position.z, stimulus.happened_s};
  if (seen && stimulus.actor.sort == kAboutPlayer) report.culprit = stimulus.actor.id;
  if (shuns) report.shun_until(avoidance_.end_of_shunning_s(mind, appraisal.fear));
  news_.witness(mind, stimulus.kind, report, seen || shuns || appraisal.reaction.has_value());
  if (shuns) avoidance_.review(mind);
}

void Responses::perceive(Mind& mind, const Stimulus& stimulus, const Percept& percept) {
  const world::StimulusRule& rule = pool_.rules.stimuli[stimulus.kind];
  const bool panic = is_panic(stimulus);
  if ((percept.is_first || percept.is_first_sight) && pool_.town.recording && !panic)
    note(mind, stimulus, percept.sensation);
  const Moods::Appraisal appraisal = moods_.appraise(mind, rule, situation_for(mind, stimulus),
                                                     percept.sensation.distance_m, stimulus.share);
  if (appraisal.reaction || (percept.is_first && !panic))
    mind.stimulus_position = nav::xz(stimulus.position);
  if (percept.is_first) notice(mind, stimulus, percept.sensation);
  if (percept.is_first_sight && !panic) judge_actor(mind, stimulus);
  if (rule.news) remember(mind, stimulus, percept, appraisal);
  if (const auto felt = appraisal.reaction) {
    errands_.react(mind, *felt,
                   panic ? "that it caught from another"
                         : fmt::format("{} the {}", preposition_after(felt->emotion), rule.name));
  }
}

void Responses::meet_foe(Mind& mind, const proto::PlaceAvatar& player, float distance_m) {
  const world::StimulusId foe = pool_.rules.built_in.foe;
  const world::StimulusRule& rule = pool_.rules.stimuli[foe];
  mind.stimulus_position = nav::xz(player.position);
  memories_.activate(mind, stimulus_topic(foe));
  if (const auto felt = moods_.appraise(mind, rule, rule.situation, distance_m).reaction) {
    errands_.react(mind, *felt,
                   fmt::format("{} player {}", preposition_after(felt->emotion), player.avatar));
  }
}

}  // namespace townsfolk::sim
