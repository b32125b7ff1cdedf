#pragma once

#include <vector>

#include "aoi/coverage.h"
#include "server/sim/activity/shows.h"
#include "server/sim/district/border.h"

namespace townsfolk::sim {

// Lets NPCs see, hear and avoid those over a border, and says which district should have each NPC.
class BorderZone {
 public:
  BorderZone(Town& town, const Shows& shows);

  DistrictId rightful_district(Slot npc) const;
  Ties ties_of(Slot npc) const;
  // The NPC, and the members of its party who cross a border together with it.
  std::vector<Slot> company_of(Slot npc) const;
  // Call it regularly for each NPC. Gives false if the NPC is too far inside to belong elsewhere.
  bool review(Slot npc);
  // Call it before a round of reviews.
  void gather_invitations();

  BorderReport take_border_report();
  void hear(DistrictId other, BorderReport report);
  void place_ghosts();

 private:
  DistrictId host_district(Slot npc) const;
  struct Invitation {
    DistrictId district;
    glm::vec3 stage;
    float reach_m;
  };

  bool is_stale(const BorderReport& report) const;
  void add_invitations(DistrictId district, std::span<const world::PlaceId> stages);

  Town& town_;
  const Shows& shows_;
  const District& district_;
  std::vector<BorderReport> heard_;  // By district.
  // The ground near other districts' NPCs who are in this one.
  aoi::Coverage near_visitors_;
  // The shows that reach over a border.
  std::vector<Invitation> invitations_;
  float lending_depth_m_ = 0;
  // The list may still hold NPCs whose flag has been cleared.
  std::vector<Slot> near_border_;
  std::vector<bool> is_near_border_;
  std::vector<bool> listed_;
};

}  // namespace townsfolk::sim
