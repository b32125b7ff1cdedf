#include "server/sim/modules/minds/memories.h"

#include <algorithm>

namespace townsfolk::sim {
namespace {

// A conscientious NPC forgets more slowly.
constexpr emotion::TraitWeights kForgetfulTraits{0, -1, 0, 0, 0};

}  // namespace

const memory::MemoryCell* Memories::find(const Mind& mind, memory::Topic topic) const {
  const memory::MemoryCell* cell = mind.long_term.find(topic);
  return cell != nullptr && holds(mind, *cell) ? cell : nullptr;
}

bool Memories::holds(const Mind& mind, const memory::MemoryCell& cell) const {
  return mind.long_term.holds(cell, town_.elapsed_game_s(), pool_.character(mind).store);
}

float Memories::strength(const Mind& mind, const memory::MemoryCell& cell) const {
  return pool_.character(mind).store.forgetting.strength(cell.trace(), town_.elapsed_game_s());
}

bool Memories::is_in_short_term(const Mind& mind, memory::Topic topic) const {
  return mind.working.holds(topic, memory::Stage::kShort, pool_.tick(), rules_.stages);
}

float Memories::forgetting_rate_per_s(const Mind& mind, memory::Kind kind) const {
  return pool_.character(mind).forgetfulness * mind.personality.factor(kForgetfulTraits) *
         rules_.rates_per_h[static_cast<std::size_t>(kind)] / 3600;
}

float Memories::lifetime_s(const Mind& mind, memory::Kind kind, float strength) const {
  return pool_.character(mind).store.forgetting.lifetime(
      {.strength = strength, .rate = forgetting_rate_per_s(mind, kind)});
}

Memories::Activation Memories::activate(Mind& mind, memory::Topic topic,
                                        std::uint32_t times) const {
  if (!pool_.has(mind, world::kMemory)) return {};
  return mind.working.activate(topic, times, pool_.tick(), rules_.stages);
}

const memory::MemoryCell* Memories::recall(Mind& mind, memory::Topic topic,
                                           Activation activation) const {
  const memory::MemoryCell* cell = find(mind, topic);
  if (cell != nullptr && activation.entered) {
    mind.long_term.recall(*cell, town_.elapsed_game_s(), pool_.character(mind).store);
  }
  return cell;
}

// Other NPCs take at most half of the cells, so that a busy street does not push out the rest.
void Memories::limit_acquaintances(Mind& mind) const {
  const memory::StoreRules& store = pool_.character(mind).store;
  const std::span<const memory::MemoryCell> people = mind.long_term.of_kind(memory::Kind::kEntity);
  // NPCs sort before players.
  const std::size_t count = std::ranges::count_if(
      people, [](const memory::MemoryCell& cell) { return cell.subject_sort == kAboutNpc; });
  if (count < store.cells_max / 2) return;
  forget(mind,
         *memory::LongTermMemory::weakest(people.first(count), town_.elapsed_game_s(), store));
}

void Memories::forget(Mind& mind, const memory::MemoryCell& cell) const {
  mind.long_term.remove(cell, pool_.character(mind).store);
}

const memory::MemoryCell* Memories::store(Mind& mind, memory::Topic topic,
                                          std::span<const std::byte> content,
                                          float first_strength) const {
  const world::Character& character = pool_.character(mind);
  if (!character.has(world::kMemory)) return nullptr;
  if (topic.subject.sort == kAboutNpc && mind.long_term.find(topic) == nullptr)
    limit_acquaintances(mind);
  const double now_s = town_.elapsed_game_s();
  return mind.long_term.store(topic, content,
                              {now_s, first_strength, forgetting_rate_per_s(mind, topic.kind)},
                              now_s, character.store);
}

void Memories::rewrite(Mind& mind, const memory::MemoryCell& cell,
                       std::span<const std::byte> content) const {
  mind.long_term.rewrite(cell, content, town_.elapsed_game_s(), pool_.character(mind).store);
}

bool Memories::memorize(Mind& mind, memory::Topic topic, std::span<const std::byte> content) const {
  if (const memory::MemoryCell* cell = recall(mind, topic, rehearse(mind, topic))) {
    rewrite(mind, *cell, content);
    return false;
  }
  return store(mind, topic, content, 1) != nullptr;
}

}  // namespace townsfolk::sim
