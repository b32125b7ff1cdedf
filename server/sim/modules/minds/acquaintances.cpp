#include "server/sim/modules/minds/acquaintances.h"

#include <algorithm>

namespace townsfolk::sim {
namespace {

// At the default rate this lasts a day and a half, where a full memory lasts five.
constexpr float kGreetedStrength = 0.85F;

}  // namespace

float regard_for_deed(const world::StimulusRule& deed, bool is_target) {
  const emotion::Situation& situation = deed.situation;
  const float worth =
      situation.praiseworthiness != 0 ? situation.praiseworthiness : situation.desirability;
  return worth * (is_target ? 0.6F : 0.35F);
}

void Acquaintances::update_long_term(Mind& mind, memory::Subject who,
                                     Memories::Activation activation) const {
  if (!activation.entered && !activation.rehearsed) return;
  const memory::Topic topic = person_topic(who);
  const memory::MemoryCell* cell = memories_.recall(mind, topic, activation);
  if (!activation.rehearsed) return;
  if (cell == nullptr) {
    memories_.store(mind, topic, bytes_of(Acquaintance{}), 1);
  } else if (cell->recalls == 0 && cell->strength < 1) {
    memories_.store(mind, topic, mind.long_term.content(*cell).span(), 1);
  } else if (pool_.town.elapsed_game_s() - cell->trace().recalled_at >=
             pool_.rules.memory.stages.short_ticks * pool_.town.game_s_per_tick) {
    // Two who are together all day never leave each other's short-term memory. Without this recall
    // they would stay strangers.
    memories_.recall(mind, topic, {.entered = true});
  }
}

void Acquaintances::perceive(Mind& mind, memory::Subject who, bool attended) const {
  if (attended) mind.company = who;
  if (!pool_.has(mind, world::kMemory)) return;
  update_long_term(
      mind, who,
      mind.working.perceive(person_topic(who), attended, pool_.tick(), pool_.rules.memory.stages));
}

void Acquaintances::deal_with(Mind& mind, memory::Subject who) const {
  mind.company = who;
  update_long_term(mind, who, memories_.rehearse(mind, person_topic(who)));
}

void Acquaintances::greet(Mind& mind, memory::Subject who) const {
  mind.company = who;
  update_long_term(mind, who, memories_.activate(mind, person_topic(who)));
  introduce(mind, who, kGreetedStrength);
}

void Acquaintances::introduce(Mind& mind, memory::Subject who, float strength) const {
  if (memories_.find(mind, person_topic(who)) == nullptr)
    memories_.store(mind, person_topic(who), bytes_of(Acquaintance{}), strength);
}

void Acquaintances::know_well(Mind& mind, memory::Subject who) const {
  constexpr float kFondness = 0.5F;
  if (memories_.find(mind, person_topic(who)) != nullptr) return;
  introduce(mind, who, 1);
  memories_.recall(mind, person_topic(who), {.entered = true});
  change_regard(mind, who, kFondness);
}

void Acquaintances::change_regard(Mind& mind, memory::Subject who, float by) const {
  const memory::MemoryCell* cell = memories_.find(mind, person_topic(who));
  if (cell == nullptr) return;
  const float changed = std::clamp(regard(mind, who) + by, -1.0F, 1.0F);
  if (changed < pool_.rules.memory.avoid_below) pool_.note_foe(mind.npc);
  memories_.rewrite(mind, *cell,
                    person_content(changed, words_in(mind.long_term.content(*cell))).span());
}

void Acquaintances::keep_words(Mind& mind, memory::Subject who, std::string_view words) const {
  const memory::MemoryCell* cell = memories_.find(mind, person_topic(who));
  if (cell == nullptr || words.empty()) return;
  memories_.rewrite(mind, *cell, person_content(regard(mind, who), words).span());
}

float Acquaintances::familiarity(const Mind& mind, memory::Subject who) const {
  const memory::MemoryCell* cell = memories_.find(mind, person_topic(who));
  if (cell == nullptr) return 0;
  const auto recalls = static_cast<float>(cell->recalls);
  return memories_.strength(mind, *cell) * recalls / (recalls + 1);
}

float Acquaintances::regard(const Mind& mind, memory::Subject who) const {
  const memory::MemoryCell* cell = memories_.find(mind, person_topic(who));
  return cell == nullptr ? 0 : content_of<Acquaintance>(mind, *cell).regard;
}

}  // namespace townsfolk::sim
