#pragma once

#include <vector>

#include "server/sim/activity/activities.h"
#include "server/sim/modules/minds/mind.h"
#include "server/sim/spatial/spatial_index.h"

namespace townsfolk::sim {

// What one NPC's senses tell it about something.
struct Sensation {
  float distance_m = 0;
  bool seen = false;
  bool heard = false;
};

// Finds who may perceive something, and tests their senses.
class PerceptionIndex {
 public:
  // Indices of minds.
  using Candidates = std::vector<std::uint32_t>;

  PerceptionIndex(const MindPool& pool, SpatialIndex& spatial, const Activities& activities,
                  const Agenda& agenda);

  // Rebuilds the bystanders when that is due.
  void advance();
  // Rebuilds the bystanders at once.
  void catch_up();

  // The NPCs with minds that were out of doors up to 6 ticks ago, and other districts' NPCs.
  const Layer& bystanders() const { return bystanders_; }
  // Whether that NPC has been removed or handed over since it was listed.
  bool has_left(const Spot& bystander) const {
    return bystander.slot != kNoSlot &&
           !(spatial_.is_present(bystander) && pool_.holds(bystander.slot));
  }
  // Gives the minds out of doors that may be within the range, in order. Any thread may ask.
  void find_candidates(glm::vec3 centre, float range_m, Candidates& found) const;
  // The greatest distance at which any mind could perceive such a thing.
  float reach_m(bool visible, float loudness) const;
  // The greatest distance at which any mind attends to people.
  float attention_m() const { return attention_m_; }

  bool is_asleep(const Mind& mind) const;
  Sensation sense(const Mind& mind, glm::vec3 position, bool visible, float loudness) const;

 private:
  const MindPool& pool_;
  const Town& town_;
  const SpatialIndex& spatial_;
  const Activities& activities_;
  const Agenda& agenda_;
  Layer& bystanders_;
  float sight_m_ = 0;
  float hearing_m_ = 0;
  float attention_m_ = 0;
};

}  // namespace townsfolk::sim
