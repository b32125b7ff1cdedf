#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>

#include "base/aligned_allocator.h"
#include "cognition/emotion/feelings.h"
#include "server/sim/snapshot/copy_on_write.h"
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

  Slot npc;
  proto::NpcId id = 0;
  proto::NameId role = 0;
  // What the NPC was doing when its motives were last brought up to date.
  proto::NameId activity = 0;
  // What clients were last told of its emotions.
  proto::Feeling shown;
  // It starts no conversation before this tick.
  proto::Tick next_talk_tick = 0;
  // No motive sends it on an errand before this tick.
  proto::Tick next_urge_tick = 0;
  // The town's age at which `motives` were right.
  double motives_at_s = 0;
  std::array<float, emotion::kMotiveCount> motives{};
  emotion::Personality personality;
  // An expression that a tree chose in place of the emotion's own. It ends when the emotion fades.
  proto::NameId expression = 0;
  // Whom it last attended to.
  memory::Subject company;
  // The position of the last stimulus that caused an emotion.
  glm::vec2 stimulus_position{};
  emotion::Feelings feelings;
  memory::WorkingMemory working;
  memory::LongTermMemory long_term;
};

// The few bytes of a mind that are read at every turn to glance, and for every NPC near a player.
struct MindSummary {
  // Whether the NPC wishes to talk at its next glance. That is drawn ahead if it skips glances.
  enum class Wish : std::uint8_t { kUndrawn, kNo, kYes };

  void serialize_exact(StateStream& stream) {
    stream.fields(skips);
    wish = static_cast<Wish>(stream.value(static_cast<std::uint8_t>(wish)));
  }

  // The tangent of the angle by which its walk leans off its way.
  float sway = 0;
  // Copies of the mind's own.
  proto::NameId role = 0;
  proto::NameId activity = 0;
  // How many turns to glance it lets pass, unless something happens to it.
  std::uint8_t skips = 0;
  Wish wish = Wish::kUndrawn;
  bool exists = false;
  // False means that it avoids nobody.
  bool may_have_foe = false;
};

// The minds of the NPCs whose role has one.
class MindPool {
 public:
  // The minds at a cut. Take only those that exist.
  struct Captured {
    const base::AlignedVector<MindSummary>& summaries;
    CopyOnWrite<Mind>::Reader minds;
  };

  // In a large town, minds have a level of detail.
  MindPool(Town& its_town, bool is_large_town);
  Captured capture(Cut& cut) { return {cut.copy(summaries_), copies_.capture(cut)}; }

  // Any slot may be asked about.
  bool holds(Slot npc) const { return npc.index() < summaries_.size() && summaries_[npc].exists; }
  // These give null for an NPC that has no mind. Every change to a mind starts with one of the two
  // edits. After the first, the NPC glances at its next turn.
  const Mind* find(Slot npc) const { return minds_[npc].get(); }
  Mind* edit(Slot npc) {
    summaries_[npc].skips = 0;
    summaries_[npc].wish = MindSummary::Wish::kUndrawn;
    return edit_without_glance(npc);
  }
  Mind* edit_without_glance(Slot npc) {
    copies_.before_change(npc);
    return minds_[npc].get();
  }
  MindSummary& summary(Slot npc) { return summaries_[npc]; }
  const MindSummary& summary(Slot npc) const { return summaries_[npc]; }
  void prefetch(Slot npc) const;
  std::size_t living_count() const { return living_count_; }

  // Gives the NPC a blank mind, which replaces any that it has; or null if its role has none.
  Mind* add(Slot npc);
  void remove(Slot npc);
  // Draws the NPC's traits about those of its role.
  void draw_personality(Mind& mind) const;
  // Call it when the NPC has come to avoid somebody. It may run in parallel.
  void note_foe(Slot npc);
  // False means that no NPC avoids anybody.
  bool may_have_foes() const { return may_have_foes_.load(std::memory_order_relaxed); }

  // Whether minds do only the work that has an effect. That holds under overload too.
  bool has_level_of_detail() const {
    return is_large_town_ || town.detail != proto::SetDetail::Level::kUsual;
  }
  // Whether the NPC's body must show what its mind does.
  bool is_watched(Slot npc) const { return !has_level_of_detail() || town.crowd.is_watched(npc); }

  const world::Character& character(const Mind& mind) const { return *rules.characters[mind.role]; }
  const world::Character& character(Slot npc) const {
    return *rules.characters[summaries_[npc].role];
  }
  bool has(const Mind& mind, world::MindFaculty faculty) const {
    return character(mind).has(faculty);
  }
  // Gives the low bits of the town's tick, which is what a mind keeps.
  std::uint32_t tick() const { return static_cast<std::uint32_t>(town.tick); }
  Random random(proto::NpcId id, std::uint64_t use) const {
    return {town.world.seed, id, use, static_cast<std::uint64_t>(town.tick)};
  }
  // Draws a value from the cloud, or gives its expected value where the clouds are off.
  float draw(const variation::Cloud& cloud, Random& random) const;

  Town& town;
  const world::MindRules& rules;

 private:
  bool is_large_town_;
  // By slot.
  base::AlignedVector<MindSummary> summaries_;
  base::AlignedVector<std::unique_ptr<Mind>> minds_;
  CopyOnWrite<Mind> copies_;
  std::size_t living_count_ = 0;
  std::atomic<bool> may_have_foes_ = false;
};

}  // namespace townsfolk::sim
