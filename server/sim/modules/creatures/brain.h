#pragma once

#include "server/sim/modules/creatures/creature_actions.h"

namespace townsfolk::sim::creatures {

// Runs a creature's thought: it updates the drives, chooses a habitat and a behaviour, and ticks
// the tree. Each thread has its own Brain, which changes only the creature that thinks.
class Brain {
 public:
  explicit Brain(Ecosystem& ecosystem);

  // Gives the tick of the creature's next thought.
  proto::Tick think(Slot slot, std::vector<Effect>& effects);
  // Aborts the creature's tree outside a thought.
  void stop_tree(Slot slot, std::vector<Effect>& effects);

 private:
  void abort_tree(Slot slot);
  proto::Tick wait_while_held(Slot slot);
  void assess(Slot slot, const Vitals& vitals);
  float sample_food(Slot slot);
  void look_for_school(Slot slot);
  void choose_link(Slot slot, const Vitals& vitals);
  std::uint8_t link_to_leave_by(Slot slot, Random& random) const;
  std::uint8_t link_to_spawn(Slot slot) const;
  life::Urges urges_of(Slot slot) const;
  void start_behaviour(Slot slot, life::Behaviour next);
  void tick_tree(Slot slot);

  Ecosystem& ecosystem_;
  CreatureActions actions_;
  behaviour::Runner runner_;
};

}  // namespace townsfolk::sim::creatures
