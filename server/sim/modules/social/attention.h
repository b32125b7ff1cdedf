#pragma once

#include "server/sim/module/module.h"
#include "server/sim/modules/social/tasks.h"

namespace townsfolk::sim {

// Tells clients who each NPC's partner is, and whom it looks at.
class Attention {
 public:
  explicit Attention(const Services& services);

  // It holds for the NPC's top activity, or for its greeting. With nobody, it ends.
  void look_at(Slot npc, Person who);
  bool settle();

 private:
  struct Look {
    Person who;
    bool is_of_greeting = false;
  };

  Person partner_of(Slot npc) const;
  Person target_of(Slot npc) const;

  Town& town_;
  Tasks<Look> looks_;
};

}  // namespace townsfolk::sim
