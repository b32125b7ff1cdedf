#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/huge_pages.h"
#include "cognition/emotion/feelings.h"
#include "server/sim/town/town.h"
#include "server/world/minds/mind_rules.h"

namespace townsfolk::sim {

// The sorts of memory::Subject. Zero is nobody.
enum SubjectSort : std::uint8_t {
  kAboutNpc = 1,  // by its id
  kAboutPlayer,   // by its avatar's id
  kAboutPlace,
  kAboutStimulus,  // of one kind, wherever it was
  kAboutIncident,  // a kind of stimulus on one patch of ground
  kAboutErrand,
  kAboutLesson,
};

// For what is read from a save.
inline bool is_conceivable(glm::vec3 position) {
  return std::abs(position.x) + std::abs(position.y) + std::abs(position.z) < 1e9F;
}
inline bool is_somebody_or_nobody(memory::Subject who) { return who.sort <= kAboutPlayer; }

// All that is one NPC's own.
struct Mind {
  NpcId npc = proto::kNoNpc;  // Its slot, or kNoNpc where this mind is free.
  proto::NpcId id = 0;
  proto::NameId role = 0;
  // What it was doing when its motives were last brought up to date.
  proto::NameId activity = 0;
  proto::Feeling shown;
  // Chosen by a tree, in place of the emotion's own. Moods ends it when the emotion fades.
  proto::NameId expression = 0;
  // The tangent by which it leans off its way.
  float sway = 0;
  // Whom it last attended to.
  memory::Subject company;
  proto::Tick next_talk_tick = 0;
  double motives_at_s = 0;
  std::array<float, emotion::kMotiveCount> motives{};
  emotion::Personality personality;
  // Where that was which last stirred it.
  glm::vec2 stirred_from{};
  emotion::Feelings feelings;
  memory::WorkingMemory working;
  memory::LongTermMemory long_term;
};

// The minds of those whose role has one, side by side.
class MindPool {
 public:
  explicit MindPool(Town& its_town);

  // Null for an NPC that has none.
  Mind* find(NpcId npc) { return index_of_[npc] == kNone ? nullptr : &minds_[index_of_[npc]]; }
  const Mind* find(NpcId npc) const {
    return index_of_[npc] == kNone ? nullptr : &minds_[index_of_[npc]];
  }
  // For one that has none, this gives a blank mind with no role, which lasts until the next call.
  Mind& find_or_blank(NpcId npc);
  // Some are free. A mind keeps its index, but not its address, when another is added.
  std::span<Mind> all() { return minds_; }
  std::span<const Mind> all() const { return minds_; }
  std::uint32_t index_of(const Mind& mind) const { return &mind - minds_.data(); }
  std::size_t living_count() const { return minds_.size() - free_.size(); }
  Mind* add(NpcId npc);
  void remove(Mind& mind);

  const world::Character& character(const Mind& mind) const { return *rules.characters[mind.role]; }
  bool has(const Mind& mind, world::MindFaculty module) const {
    return character(mind).has(module);
  }
  // The low bits, which is what a mind keeps.
  std::uint32_t tick() const { return static_cast<std::uint32_t>(town.tick); }
  Random draw(const Mind& mind, std::uint64_t use) const {
    return {town.world.seed, mind.id, use, static_cast<std::uint64_t>(town.tick)};
  }
  // A cloud's drop, or its expected value where the clouds are off.
  float vary(const variation::Cloud& cloud, Random& random) const;

  // Who has which mind, which comes first, and then what is in each.
  void serialize_shared(StateStream& state);
  void serialize(Mind& mind, StateStream& state) const;
  // Safe for any number, as one that was read may be.
  bool holds(NpcId npc) const { return npc < index_of_.size() && index_of_[npc] != kNone; }

  Town& town;
  const world::MindRules& rules;

 private:
  static constexpr std::uint32_t kNone = UINT32_MAX;

  std::vector<std::uint32_t> index_of_;
  base::HugeVector<Mind> minds_;
  std::vector<std::uint32_t> free_;
  Mind blank_;
};

}  // namespace townsfolk::sim
