#pragma once

#include "server/sim/modules/creatures/instincts.h"

namespace townsfolk::sim::fauna {

// One thought of a creature: its drives, its choice of habitat and of behaviour, and a tick of its
// tree. Each thread has its own, and it changes only the creature that thinks.
class Thinker {
 public:
  explicit Thinker(Wildlife& wildlife);

  // Gives the tick of its next thought.
  proto::Tick think(Slot slot, std::vector<Deed>& deeds);
  // Aborts its tree, outside a thought.
  void stop_tree(Slot slot, std::vector<Deed>& deeds);

 private:
  void abort_tree(Slot slot);
  proto::Tick wait_while_held(Slot slot);
  void take_stock(Slot slot, const Vitals& vitals);
  float sample_food(Slot slot);
  void look_for_company(Slot slot);
  void choose_link(Slot slot, const Vitals& vitals);
  std::uint8_t link_to_leave_by(Slot slot, Random& random) const;
  std::uint8_t link_to_spawn(Slot slot) const;
  life::Urges urges_of(Slot slot) const;
  void turn_to(Slot slot, life::Behaviour next);
  void tick_tree(Slot slot);

  Wildlife& life_;
  Instincts instincts_;
  behaviour::Runner runner_;
};

}  // namespace townsfolk::sim::fauna
