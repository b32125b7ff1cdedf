#include "server/sim/modules/minds/tree_words.h"

#include <algorithm>
#include <cmath>
#include <string>

namespace townsfolk::sim {
namespace {

template <typename Index, typename Names>
std::optional<Index> index_among(const Names& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Index>(found - names.begin());
}

behaviour::Value tree_value(bool truth) { return behaviour::Value::of_bool(truth); }
behaviour::Value tree_value(float number) { return behaviour::Value::of_real(number); }

}  // namespace

TreeWords::TreeWords(MindPool& pool, const Conversations& conversations, const Greetings& greetings)
    : pool_(pool), town_(pool.town), conversations_(conversations), greetings_(greetings) {
  const world::MindRules& rules = pool.rules;
  for (const std::string& text : town_.world.program.texts()) {
    meanings_.push_back({index_among<std::uint8_t>(emotion::kTraitNames, text),
                         index_among<emotion::Motive>(emotion::kMotiveNames, text),
                         index_among<emotion::Emotion>(emotion::kEmotionNames, text),
                         world::find_named(rules.stimuli, text),
                         world::find_named(rules.lessons, text),
                         world::find_named(rules.errands, text),
                         index_among<proto::NameId>(town_.world.expressions, text).value_or(0)});
  }
}

template <typename Result, typename Answer>
void TreeWords::add_question(WordHandlers& words, std::string_view word, Result without_mind,
                             Answer answer) const {
  words.add_question(word, [this, without_mind, answer](Slot npc, Arguments arguments) {
    const Mind* mind = pool_.find(npc);
    return tree_value(mind != nullptr ? answer(*mind, meaning_of(arguments)) : without_mind);
  });
}

template <typename Act>
void TreeWords::add_instant(WordHandlers& words, std::string_view word, Act act) const {
  words.add_action(word, [this, act](Slot npc, Arguments arguments) {
    act(npc, meaning_of(arguments), arguments);
    return true;
  });
}

void TreeWords::add_questions(WordHandlers& words, const Memories& memories,
                              const Acquaintances& acquaintances, const Moods& moods) const {
  add_question(words, "trait", emotion::kAverageTrait, [](const Mind& mind, const Meaning& named) {
    return named.trait ? mind.personality.traits[*named.trait] : 0;
  });
  add_question(words, "motive", 0.0F, [&](const Mind& mind, const Meaning& named) {
    return named.motive ? moods.level(mind, *named.motive) : 0;
  });
  add_question(words, "motivated", false, [&](const Mind& mind, const Meaning& named) {
    return named.motive && moods.is_motivated(mind, *named.motive);
  });
  add_question(words, "feeling", 0.0F, [&](const Mind& mind, const Meaning& named) {
    return named.emotion ? mind.feelings.intensity(*named.emotion, pool_.tick()) : 0;
  });
  add_question(words, "noticed", false, [&](const Mind& mind, const Meaning& named) {
    return named.stimulus && memories.is_in_short_term(mind, stimulus_topic(*named.stimulus));
  });
  add_question(words, "remembers", 0.0F, [&](const Mind& mind, const Meaning& named) {
    float strongest = 0;
    const auto consider = [&](memory::Topic topic) {
      const memory::MemoryCell* cell = memories.find(mind, topic);
      if (cell != nullptr) strongest = std::max(strongest, memories.strength(mind, *cell));
    };
    if (named.lesson) consider(lesson_topic(*named.lesson));
    for (const memory::MemoryCell& cell : mind.long_term.of_kind(memory::Kind::kScene)) {
      if (named.stimulus == stimulus_of_incident(cell.topic().subject)) consider(cell.topic());
    }
    return strongest;
  });
  add_question(words, "familiarity", 0.0F, [&](const Mind& mind, const Meaning&) {
    return acquaintances.familiarity(mind, company_of(mind.npc));
  });
  add_question(words, "regard", 0.0F, [&](const Mind& mind, const Meaning&) {
    return acquaintances.regard(mind, company_of(mind.npc));
  });
}

void TreeWords::add_actions(WordHandlers& words, Moods& moods, Errands& errands, Lessons& lessons,
                            Stimuli& stimuli) const {
  const auto emit = [&](Slot npc, const Meaning& named, memory::Subject target) {
    if (!named.stimulus) return;
    stimuli.emit({*named.stimulus,
                  town_.position(npc).position,
                  {kAboutNpc, town_.roster.id_of(npc)},
                  target});
  };
  add_instant(words, "cause",
              [emit](Slot npc, const Meaning& named, Arguments) { emit(npc, named, {}); });
  add_instant(words, "treat", [this, emit](Slot npc, const Meaning& named, Arguments) {
    emit(npc, named, company_of(npc));
  });
  add_instant(words, "express", [&](Slot npc, const Meaning& named, Arguments) {
    Mind* mind = pool_.edit(npc);
    if (mind == nullptr) return town_.entities.set_feeling(npc, {0, 0, named.expression});
    // The expression lasts while the emotion stays as shown, so the emotion is shown first.
    moods.show(*mind);
    mind->expression = named.expression;
    moods.show(*mind);
  });
  add_instant(words, "satisfy", [&](Slot npc, const Meaning& named, Arguments arguments) {
    Mind* mind = mind_for(npc, "satisfy", world::kMotives);
    if (mind != nullptr && named.motive)
      moods.shift(*mind, *named.motive, -static_cast<float>(arguments[1].number()));
  });
  add_instant(words, "learn", [&](Slot npc, const Meaning& named, Arguments) {
    Mind* mind = mind_for(npc, "learn", world::kMemory);
    if (mind != nullptr && named.lesson) lessons.learn(*mind, *named.lesson);
  });
  add_instant(words, "errand", [&](Slot npc, const Meaning& named, Arguments) {
    if (named.errand) errands.ask(npc, *named.errand);
  });
  words.add_action("run_away", [this](Slot npc, Arguments arguments) {
    return run_away(npc, static_cast<float>(arguments[0].number()),
                    static_cast<float>(arguments[1].number()));
  });
}

Mind* TreeWords::mind_for(Slot npc, std::string_view word, world::MindFaculty faculty) const {
  Mind* mind = pool_.edit(npc);
  if (mind != nullptr && pool_.has(*mind, faculty)) return mind;
  if (town_.recording) town_.note(npc, "word_ignored", {{"word", std::string(word)}});
  return nullptr;
}

memory::Subject TreeWords::company_of(Slot npc) const {
  const proto::AvatarId greeted = greetings_.greeted_by(npc);
  if (greeted != proto::kNoAvatar) return {kAboutPlayer, greeted};
  if (const std::optional<Slot> partner = conversations_.partner_of(npc))
    return {kAboutNpc, town_.roster.id_of(*partner)};
  const Mind* mind = pool_.find(npc);
  return mind != nullptr ? mind->company : memory::Subject{};
}

// The NPC runs straight away from the last stimulus if it can. Otherwise it takes the direction
// that ends furthest from the stimulus.
bool TreeWords::run_away(Slot npc, float metres, float pace) const {
  constexpr float kWorthwhileM = 1;
  const nav::GroundPoint from = town_.position(npc);
  const Mind* mind = pool_.find(npc);
  const glm::vec2 threat = mind != nullptr ? mind->stimulus_position : nav::xz(from.position);
  const glm::vec2 gap = nav::xz(from.position) - threat;
  const glm::vec2 away = nav::xz_length(gap) > 0.01F ? gap : -town_.crowd.facing(npc);
  std::optional<nav::GroundPoint> best;
  float furthest_m = nav::xz_length(gap) + kWorthwhileM;
  for (const float degrees : {0.0F, 30.0F, -30.0F, 60.0F, -60.0F, 90.0F, -90.0F, 130.0F, -130.0F}) {
    const float heading_rad = std::atan2(away.y, away.x) + degrees * perception::kRadPerDegree;
    const glm::vec2 direction(std::cos(heading_rad), std::sin(heading_rad));
    const nav::Trace way = town_.mesh.trace(from, nav::xz(from.position) + direction * metres);
    const float distance_m = nav::xz_length(nav::xz(way.end.position) - threat);
    if (distance_m <= furthest_m || !town_.crowd.may_reach(npc, from, way.end)) continue;
    best = way.end;
    furthest_m = distance_m;
    if (!way.blocked) break;
  }
  if (best) town_.crowd.go(npc, {*best, 0.5F, 2, pace});
  return best.has_value();
}

}  // namespace townsfolk::sim
