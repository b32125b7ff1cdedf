#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "base/huge_pages.h"
#include "cognition/emotion/feelings.h"
#include "server/sim/town/town.h"
#include "server/world/rules/mind_rules.h"

namespace townsfolk::sim {

// The values of memory::Subject::sort. Zero is nobody. They equal those of saved::About.
enum SubjectSort : std::uint8_t {
  // The subject's id is that of an NPC or a creature.
  kAboutNpc = 1,
  // The subject's id is that of an avatar.
  kAboutPlayer,
  kAboutPlace,
  // A kind of stimulus, wherever it happened.
  kAboutStimulus,
  // A kind of stimulus on one square of ground.
  kAboutIncident,
  kAboutErrand,
  kAboutLesson,
};

inline bool is_person_or_nobody(memory::Subject who) { return who.sort <= kAboutPlayer; }

// The personality, motives, emotions and memory of one NPC.
struct Mind {
  memory::Subject subject() const { return {kAboutNpc, id}; }

  // It is kNoSlot where this mind is free.
  Slot npc;
  proto::NpcId id = 0;
  proto::NameId role = 0;
  // What the NPC was doing when its motives were last brought up to date.
  proto::NameId activity = 0;
  // What clients were last told of its emotions.
  proto::Feeling shown;
  // An expression that a tree chose in place of the emotion's own. It ends when the emotion fades.
  proto::NameId expression = 0;
  // The tangent of the angle by which its walk leans off its way.
  float sway = 0;
  // Whom it last attended to.
  memory::Subject company;
  // It starts no conversation before this tick.
  proto::Tick next_talk_tick = 0;
  // No motive sends it on an errand before this tick.
  proto::Tick next_urge_tick = 0;
  // The town's age at which `motives` were right.
  double motives_at_s = 0;
  std::array<float, emotion::kMotiveCount> motives{};
  emotion::Personality personality;
  // The position of the last stimulus that caused an emotion.
  glm::vec2 stimulus_position{};
  emotion::Feelings feelings;
  memory::WorkingMemory working;
  memory::LongTermMemory long_term;
};

// The minds of the NPCs whose role has one, in one array.
class MindPool {
 public:
  explicit MindPool(Town& its_town);

  // Any slot may be asked about.
  bool holds(Slot npc) const { return npc.index() < index_of_.size() && index_of_[npc] != kNone; }
  // Gives null for an NPC that has no mind.
  Mind* find(Slot npc) { return index_of_[npc] == kNone ? nullptr : &minds_[index_of_[npc]]; }
  const Mind* find(Slot npc) const {
    return index_of_[npc] == kNone ? nullptr : &minds_[index_of_[npc]];
  }
  // Includes the free ones. A mind keeps its index, but not its address, when another is added.
  std::span<Mind> all() { return minds_; }
  std::span<const Mind> all() const { return minds_; }
  std::uint32_t index_of(const Mind& mind) const { return &mind - minds_.data(); }
  std::size_t living_count() const { return minds_.size() - free_.size(); }

  // Gives the NPC a blank mind, which replaces any that it has; or null if its role has none.
  Mind* add(Slot npc);
  void remove(Mind& mind);
  // Draws the NPC's traits about those of its role.
  void draw_personality(Mind& mind) const;

  const world::Character& character(const Mind& mind) const { return *rules.characters[mind.role]; }
  bool has(const Mind& mind, world::MindFaculty faculty) const {
    return character(mind).has(faculty);
  }
  // Gives the low bits of the town's tick, which is what a mind keeps.
  std::uint32_t tick() const { return static_cast<std::uint32_t>(town.tick); }
  Random random(const Mind& mind, std::uint64_t use) const {
    return {town.world.seed, mind.id, use, static_cast<std::uint64_t>(town.tick)};
  }
  // Draws a value from the cloud, or gives its expected value where the clouds are off.
  float draw(const variation::Cloud& cloud, Random& random) const;

  // The order of the minds is exact state, since it decides in which tick each NPC glances.
  void serialize_order(StateStream& stream);

  Town& town;
  const world::MindRules& rules;

 private:
  static constexpr std::uint32_t kNone = UINT32_MAX;

  // By slot.
  std::vector<std::uint32_t> index_of_;
  base::HugeVector<Mind> minds_;
  std::vector<std::uint32_t> free_;
};

}  // namespace townsfolk::sim
