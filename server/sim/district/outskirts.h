#pragma once

#include <vector>

#include "aoi/coverage.h"
#include "server/sim/district/border.h"
#include "server/sim/faculty.h"

namespace townsfolk::sim {

// Lets NPCs see, hear and avoid those over a border, and says whose each NPC should be.
class Outskirts {
 public:
  Outskirts(const Core& core, const Faculties& faculties);

  DistrictId rightful_district(world::NpcId npc) const;
  // Call it every so often for each NPC. False if it is too far inside to be anybody else's.
  bool review(world::NpcId npc);
  // Before a round of reviews.
  void gather_invitations();

  Fringe take_fringe();
  void hear(DistrictId other, Fringe fringe);
  void place_strangers();

 private:
  struct Invitation {
    DistrictId district;
    glm::vec3 stage;
    float reach_m;
  };

  bool is_stale(const Fringe& fringe) const;
  void add_invitations(DistrictId district, std::span<const world::PlaceId> stages);

  const Core& core_;
  const Faculties& faculties_;
  const District& district_;
  std::vector<Fringe> heard_;  // By district.
  // The ground near other districts' NPCs who are in this one.
  aoi::Coverage near_visitors_;
  // Of the shows that reach over a border.
  std::vector<Invitation> invitations_;
  float lending_depth_m_ = 0;
  // The list may hold some whose flag has been cleared.
  std::vector<world::NpcId> fringe_;
  std::vector<bool> in_fringe_;
  std::vector<bool> listed_;
};

}  // namespace townsfolk::sim
