#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "server/sim/town/town.h"

namespace townsfolk::sim {

// The values that trees keep: each NPC's attributes, and those of the town and of named instances.
// Each set is laid out as Program::initial_attributes() is.
class Attributes {
 public:
  // Each entity's attributes at a cut.
  struct Captured {
    const std::byte* of(Slot entity) const { return own.data() + entity.index() * stride; }

    const std::vector<std::byte>& own;
    std::size_t stride;
  };

  explicit Attributes(Town& town);
  Captured capture(Cut& cut) const { return {cut.copy(own_), initial_.size()}; }

  std::byte* of(Slot npc) { return own_.data() + npc.index() * initial_.size(); }
  const std::byte* of(Slot npc) const { return own_.data() + npc.index() * initial_.size(); }
  // Gives the NPC's slot the attributes of birth again.
  void reset(Slot npc);

  const std::byte* shared(behaviour::Symbol owner) const;
  std::byte* edit_shared(behaviour::Symbol owner);

 private:
  std::span<const std::byte> initial_;
  std::vector<std::byte> own_;
  // An owner is here from the first write on.
  std::map<behaviour::Symbol, std::vector<std::byte>> shared_;
};

}  // namespace townsfolk::sim
