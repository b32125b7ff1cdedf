#pragma once

#include "server/sim/modules/minds/memories.h"
#include "server/sim/modules/minds/moods.h"

namespace townsfolk::saved {
class Mind;
}

namespace townsfolk::sim {

// Gives each NPC its mind, which is new or else loaded from the section "minds".
class MindLifecycle {
 public:
  MindLifecycle(MindPool& pool, const Memories& memories, Moods& moods);

  // Gives the NPC a new mind unless one was loaded, and fits its face and its walk to its mind.
  void enter(Slot npc, Entry entry);

 private:
  void load(Slot npc, const saved::Mind& in, const SnapshotReader& reader);
  void load_personality(Mind& mind, const saved::Mind& in, const SnapshotReader& reader,
                        const world::Character* before) const;
  void load_motives(Mind& mind, const saved::Mind& in, const SnapshotReader& reader,
                    const world::Character* before) const;
  void teach_new_lessons(Mind& mind, const world::MindRules& old_rules,
                         const world::Character& before) const;

  MindPool& pool_;
  Town& town_;
  const Memories& memories_;
  Moods& moods_;
};

}  // namespace townsfolk::sim
