// BehaviourTrees going out to a save, and coming back.
#include <algorithm>
#include <cmath>
#include <vector>

#include "server/sim/modules/minds/contents.h"
#include "server/sim/town/serialize.h"

namespace townsfolk::sim {
namespace {

bool is_topic_of_the_world(const MindPool& pool, memory::Topic topic) {
  using enum memory::Kind;
  const auto& [sort, id] = topic.subject;
  switch (sort) {
    case kAboutNpc:
    case kAboutPlayer:
      return topic.kind == kEntity;
    case kAboutPlace:
      return topic.kind == kPath && id < pool.town.world.places.size();
    case kAboutStimulus:
      return topic.kind == kScene && id < pool.rules.stimuli.size();
    case kAboutIncident:
      return topic.kind == kScene &&
             stimulus_of_incident(topic.subject) < pool.rules.stimuli.size();
    case kAboutErrand:
      return topic.kind == kMission && id < pool.rules.errands.size();
    case kAboutLesson:
      return topic.kind == kRule && id < pool.rules.lessons.size();
    default:
      return false;
  }
}

bool is_sound_content(const MindPool& pool, const Mind& mind, const memory::Cell& cell) {
  if (cell.kind == memory::Kind::kEntity) {
    return mind.long_term.content(cell).size >= sizeof(Acquaintance) &&
           std::abs(content_of<Acquaintance>(mind, cell).regard) <= 1;
  }
  if (cell.kind == memory::Kind::kMission) {
    const PlaceId place = content_of<Mission>(mind, cell).place;
    return place == world::kNoPlace || place < pool.town.world.places.size();
  }
  const auto report = content_of<Report>(mind, cell);
  return std::isfinite(report.x) && std::isfinite(report.z) && std::isfinite(report.happened_s);
}

void check_memories(const MindPool& pool, const Mind& mind, const StateStream& state) {
  for (const memory::Stage stage : {memory::Stage::kInstant, memory::Stage::kShort}) {
    for (const memory::WorkingMemory::Slot& slot : mind.working.slots(stage)) {
      state.require(!slot.used || is_topic_of_the_world(pool, slot.topic()), "a thought");
    }
  }
  mind.long_term.for_each([&](const memory::Cell& cell) {
    state.require(is_topic_of_the_world(pool, cell.topic()) && is_sound_content(pool, mind, cell),
                  "a memory");
  });
}

}  // namespace

void MindPool::serialize_shared(StateStream& state) {
  const std::size_t count = state.item_count(minds_.size());
  state.require(count <= index_of_.size(), "the number of minds");
  if (state.reading()) {
    minds_.resize(count);
    std::ranges::fill(index_of_, kNone);
  }
  std::size_t vacant = 0;
  for (Mind& mind : minds_) {
    state.fields(mind.npc);
    if (!state.reading()) continue;
    if (mind.npc == proto::kNoNpc) {
      mind = {};
      ++vacant;
      continue;
    }
    state.require(town.roster.is_living(mind.npc) && !holds(mind.npc), "the owner of a mind");
    index_of_[mind.npc] = index_of(mind);
    mind.id = town.roster.id_of(mind.npc);
    mind.role = town.roster.group_of(mind.npc).role;
    state.require(rules.characters[mind.role].has_value(), "the owner of a mind");
  }
  state.fields(free_);
  if (!state.reading()) return;
  std::vector<bool> listed(count);
  state.require(free_.size() == vacant, "the number of free minds");
  for (const std::uint32_t index : free_) {
    state.require(index < count && minds_[index].npc == proto::kNoNpc && !listed[index],
                  "a free mind");
    listed[index] = true;
  }
}

void MindPool::serialize(Mind& mind, StateStream& state) const {
  serialize_activity(town.world, mind.activity, state);
  state.fields(mind.shown.emotion, mind.shown.intensity, mind.shown.expression, mind.expression,
               mind.sway, mind.company.sort, mind.company.id, mind.next_talk_tick,
               mind.motives_at_s, mind.motives, mind.personality.traits, mind.stirred_from,
               mind.feelings, mind.working);
  mind.long_term.serialize(state, town.elapsed_game_s(), character(mind).store);
  if (!state.reading()) return;

  const auto is_level = [](float level) { return level >= 0 && level <= 1; };
  state.require(
      mind.shown.emotion <= emotion::kEmotionNames.size() &&
          std::max(mind.shown.expression, mind.expression) < town.world.expressions.size(),
      "a face");
  state.require(std::ranges::all_of(mind.personality.traits, is_level), "a trait");
  state.require(std::ranges::all_of(mind.motives, is_level) && mind.motives_at_s >= 0 &&
                    mind.motives_at_s <= town.elapsed_game_s(),
                "a motive");
  state.require(std::abs(mind.sway) <= 2, "a sway");
  state.require(is_somebody_or_nobody(mind.company) &&
                    is_conceivable({mind.stirred_from.x, 0, mind.stirred_from.y}),
                "what has an NPC's attention");
  check_memories(*this, mind, state);
}

}  // namespace townsfolk::sim
