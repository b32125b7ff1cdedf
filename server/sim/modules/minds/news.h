#pragma once

#include "server/sim/modules/minds/acquaintances.h"

namespace townsfolk::sim {

// What NPCs remember of things that happened, and how they tell it to each other.
class News {
 public:
  News(const MindPool& pool, const Memories& memories, const Acquaintances& acquaintances)
      : pool_(pool), memories_(memories), acquaintances_(acquaintances) {}

  // The NPC perceives the scene itself. A vivid scene goes into long-term memory at once.
  void witness(Mind& mind, world::StimulusId stimulus, Report report, bool vivid) const;
  // Whether the NPC knows anything that is still worth telling. It may run in parallel.
  bool has_any(const Mind& mind) const;
  // Passes on the newest things that the listener does not know, and gives their number.
  int tell(Mind& teller, Mind& listener) const;

 private:
  bool is_worth_telling(const Mind& mind, const memory::MemoryCell& cell) const;
  bool update_known(Mind& mind, memory::Topic topic, Memories::Activation activation,
                    Report report) const;
  void pass_on(Mind& teller, Mind& listener, memory::Topic topic) const;

  const MindPool& pool_;
  const Memories& memories_;
  const Acquaintances& acquaintances_;
};

}  // namespace townsfolk::sim
