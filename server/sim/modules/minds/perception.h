#pragma once

#include <optional>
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

// Finds who may perceive something, and tests their senses. It reads no Mind, and any thread may
// ask.
class Perception {
 public:
  using Candidates = std::vector<Spot>;

  Perception(const MindPool& pool, SpatialIndex& spatial, const Activities& activities,
             const Agenda& agenda);

  // Gives the NPCs with minds that are out of doors and within the range, in order.
  void find_candidates(glm::vec3 centre, float range_m, Candidates& found) const;
  // The greatest distance at which any mind could perceive such a thing.
  float reach_m(bool visible, float loudness) const;
  // The greatest distance at which any mind attends to people.
  float attention_m() const { return attention_m_; }

  bool is_asleep(Slot npc) const;
  Sensation sense(const Spot& perceiver, glm::vec3 position, bool visible, float loudness) const;
  // Gives the nearest NPC with a mind, or of another district, that this one sees within its
  // `attention`.
  std::optional<Spot> nearest_seen(Slot npc) const;

 private:
  const MindPool& pool_;
  const Town& town_;
  SpatialIndex& spatial_;
  const Activities& activities_;
  const Agenda& agenda_;
  float sight_m_ = 0;
  float hearing_m_ = 0;
  float attention_m_ = 0;
};

}  // namespace townsfolk::sim
