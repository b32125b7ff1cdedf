#include "server/sim/modules/minds/tree_words.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "server/sim/activity/greetings.h"

namespace townsfolk::sim {
namespace {

using behaviour::MindWord;

template <typename Names>
std::optional<std::uint16_t> index_among(const Names& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt : std::optional<std::uint16_t>(found - names.begin());
}

}  // namespace

TreeWords::TreeWords(MindParts& parts) : parts_(parts) {
  const world::World& world = parts.services.town.world;
  const world::MindRules& rules = parts.pool.rules;
  for (const std::string& text : world.program.texts()) {
    meanings_.push_back(
        {index_among(emotion::kTraitNames, text), index_among(emotion::kMotiveNames, text),
         index_among(emotion::kEmotionNames, text), world::find_named(rules.stimuli, text),
         world::find_named(rules.lessons, text), world::find_named(rules.errands, text),
         index_among(world.expressions, text).value_or(0)});
  }
}

memory::Subject TreeWords::company_of(const Mind& mind) const {
  const proto::AvatarId greeted = parts_.services.greetings.greeted_by(mind.npc);
  if (greeted != proto::kNoAvatar) return {kAboutPlayer, greeted};
  const std::optional<NpcId> partner = parts_.conversations.partner_of(mind.npc);
  return partner ? memory::Subject{kAboutNpc, parts_.services.town.roster.id_of(*partner)}
                 : mind.company;
}

float TreeWords::strength_of(const Mind& mind, const Meaning& named) const {
  float strongest = 0;
  const auto weigh = [&](memory::Topic topic) {
    const memory::Cell* cell = parts_.memories.find(mind, topic);
    if (cell != nullptr) strongest = std::max(strongest, parts_.memories.strength(mind, *cell));
  };
  if (named.lesson) weigh(lesson_topic(*named.lesson));
  mind.long_term.for_each_of(memory::Kind::kScene, [&](const memory::Cell& cell) {
    if (named.stimulus == stimulus_of_incident(cell.topic().subject)) weigh(cell.topic());
  });
  return strongest;
}

float TreeWords::number_for(const Mind& mind, MindWord word, const Meaning& named) const {
  const auto motive = static_cast<emotion::Motive>(named.motive.value_or(0));
  switch (word) {
    case MindWord::kTrait:
      return named.trait ? mind.personality.traits[*named.trait] : 0;
    case MindWord::kMotive:
      return named.motive ? parts_.moods.level(mind, motive) : 0;
    case MindWord::kMotivated:
      return named.motive && parts_.moods.is_motivated(mind, motive) ? 1 : 0;
    case MindWord::kFeeling:
      return named.emotion ? mind.feelings.intensity(*named.emotion, parts_.pool.tick()) : 0;
    case MindWord::kNoticed:
      return named.stimulus && parts_.memories.is_in_mind(mind, stimulus_topic(*named.stimulus))
                 ? 1
                 : 0;
    case MindWord::kRemembers:
      return strength_of(mind, named);
    case MindWord::kFamiliarity:
      return parts_.memories.familiarity(mind, company_of(mind));
    case MindWord::kRegard:
      return parts_.memories.regard(mind, company_of(mind));
    default:
      return 0;
  }
}

behaviour::Value TreeWords::answer(NpcId npc, MindWord word,
                                   std::span<const behaviour::Value> arguments) const {
  const Mind* mind = parts_.pool.find(npc);
  const float without_mind = word == MindWord::kTrait ? emotion::kAverageTrait : 0;
  const float number =
      mind != nullptr ? number_for(*mind, word, meaning_of(arguments)) : without_mind;
  const bool is_truth = word == MindWord::kMotivated || word == MindWord::kNoticed;
  return is_truth ? behaviour::Value::of_bool(number != 0) : behaviour::Value::of_real(number);
}

// Straight away if it can, and otherwise whichever way ends furthest off.
bool TreeWords::run_away(const Mind& mind, float metres, float pace) {
  constexpr float kWorthwhileM = 1;
  Town& town = parts_.services.town;
  const nav::GroundPoint from = town.position(mind.npc);
  const glm::vec2 gap = nav::xz(from.position) - mind.stirred_from;
  const glm::vec2 away = nav::xz_length(gap) > 0.01F ? gap : -town.crowd.facing(mind.npc);
  std::optional<nav::GroundPoint> best;
  float furthest_m = nav::xz_length(gap) + kWorthwhileM;
  for (const float degrees : {0.0F, 30.0F, -30.0F, 60.0F, -60.0F, 90.0F, -90.0F, 130.0F, -130.0F}) {
    const float heading_rad = std::atan2(away.y, away.x) + degrees * perception::kRadPerDegree;
    const nav::Trace way =
        town.mesh.trace(from, nav::xz(from.position) +
                                  glm::vec2(std::cos(heading_rad), std::sin(heading_rad)) * metres);
    const float distance_m = nav::xz_length(nav::xz(way.end.position) - mind.stirred_from);
    if (distance_m <= furthest_m || !town.crowd.may_reach(from, way.end)) continue;
    best = way.end;
    furthest_m = distance_m;
    if (!way.blocked) break;
  }
  if (best) town.crowd.go(mind.npc, {*best, 0.5F, 2, pace});
  return best.has_value();
}

bool TreeWords::has_faculty_for(NpcId npc, MindWord word) const {
  if (word != MindWord::kSatisfy && word != MindWord::kLearn) return true;
  const Mind* mind = parts_.pool.find(npc);
  return mind != nullptr &&
         parts_.pool.has(*mind, word == MindWord::kSatisfy ? world::kMotives : world::kMemory);
}

void TreeWords::express(NpcId npc, proto::NameId expression) {
  Mind* mind = parts_.pool.find(npc);
  if (mind == nullptr) return parts_.services.town.replicator.set_feeling(npc, {0, 0, expression});
  parts_.moods.show(*mind);
  mind->expression = expression;
  parts_.moods.show(*mind);
}

bool TreeWords::perform(NpcId npc, const behaviour::WordInfo& info,
                        std::span<const behaviour::Value> arguments) {
  const MindWord word = behaviour::as_mind_word(info).value();
  if (!has_faculty_for(npc, word)) {
    Town& town = parts_.services.town;
    if (town.recording) town.note(npc, "word_ignored", {{"word", std::string(info.name)}});
    return true;
  }
  Mind& mind = parts_.pool.find_or_blank(npc);
  const auto number = [&](std::size_t index) {
    return static_cast<float>(arguments[index].number());
  };
  if (word == MindWord::kRunAway) return run_away(mind, number(0), number(1));
  const Meaning& named = meaning_of(arguments);
  if (word == MindWord::kExpress) {
    express(npc, named.expression);
  } else if ((word == MindWord::kCause || word == MindWord::kTreat) && named.stimulus) {
    const memory::Subject target = word == MindWord::kTreat ? company_of(mind) : memory::Subject{};
    parts_.stimuli.emit({*named.stimulus,
                         parts_.services.town.position(mind.npc).position,
                         {kAboutNpc, mind.id},
                         target});
  } else if (word == MindWord::kSatisfy && named.motive) {
    parts_.moods.shift(mind, static_cast<emotion::Motive>(*named.motive), -number(1));
  } else if (word == MindWord::kLearn && named.lesson) {
    parts_.stimuli.learn(mind, *named.lesson);
  } else if (word == MindWord::kErrand && named.errand) {
    errands_asked_.emplace_back(mind.npc, *named.errand);
  }
  return true;
}

void TreeWords::start_errands() {
  for (const auto& [npc, errand] : std::exchange(errands_asked_, {})) {
    if (parts_.services.town.roster.is_living(npc))
      parts_.errands.follow_tree(parts_.pool.find_or_blank(npc), errand);
  }
}

void TreeWords::serialize_shared(StateStream& state) {
  state.fields(errands_asked_);
  for (const auto& [npc, errand] : errands_asked_) {
    state.require(
        npc < parts_.services.town.roster.slot_count() && errand < parts_.pool.rules.errands.size(),
        "an errand that a tree asked for");
  }
}

}  // namespace townsfolk::sim
