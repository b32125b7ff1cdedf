#pragma once

#include <optional>
#include <vector>

#include "server/sim/town/town.h"

namespace townsfolk::sim {

// What the NPCs and the places of a town have become in the one that a reload made of it.
class ReloadMap {
 public:
  ReloadMap(const Town& previous, const Town& town);

  // Nothing for one who was dropped. Any number may be asked about.
  std::optional<NpcId> slot(NpcId former) const;
  // The place of the same name; kNoPlace if there is none, or for kNoPlace.
  PlaceId place(PlaceId former) const {
    return former == world::kNoPlace ? former : places_[former];
  }
  // Whether that place is still there, in the same spot and of the same size.
  bool stands(PlaceId former) const;

 private:
  const world::World& old_world_;
  const world::World& world_;
  std::vector<NpcId> slots_;
  std::vector<PlaceId> places_;
};

}  // namespace townsfolk::sim
