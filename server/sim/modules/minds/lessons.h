#pragma once

#include "server/sim/modules/minds/errands.h"

namespace townsfolk::sim {

// How NPCs learn the world's lessons, and act on them.
class Lessons {
 public:
  Lessons(const MindPool& pool, const Memories& memories, Errands& errands)
      : pool_(pool), memories_(memories), errands_(errands) {}

  // Learns the lesson, or recalls it.
  void learn(Mind& mind, world::LessonId lesson);
  // The NPC follows the lessons whose cue this is, and learns those that it teaches.
  void perceive(Mind& mind, world::StimulusId stimulus);

 private:
  const MindPool& pool_;
  const Memories& memories_;
  Errands& errands_;
};

}  // namespace townsfolk::sim
