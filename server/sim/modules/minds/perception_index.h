#pragma once

#include <optional>
#include <vector>

#include "aoi/interest.h"
#include "server/sim/module/module.h"
#include "server/sim/modules/minds/bystanders.h"
#include "server/sim/modules/minds/mind.h"

namespace townsfolk::sim {

// What one NPC's senses make of something.
struct Sensation {
  float distance_m = 0;
  bool seen = false;
  bool heard = false;
};

// Finds who may perceive what. Everyone with a mind who is out of doors stands in sentinel lists of
// their own. Nothing observes those for long: each look finds its sentinels by binary search.
class PerceptionIndex {
 public:
  using Candidates = aoi::Buffer<aoi::Node>;

  PerceptionIndex(const Services& services, const MindPool& pool);

  void add(const Mind& mind);
  void remove(const Mind& mind);
  // Brings the lists up to date when that is due, or at once.
  void advance();
  void catch_up();

  // The indexes of the minds out of doors that may be within that distance, in order. Any thread
  // may ask.
  void find_candidates(glm::vec3 centre, float range_m, Candidates& found) const;
  const Bystanders& bystanders() const { return bystanders_; }
  // A bystander is a slot, or else one of another district, which has none.
  bool is_stranger(std::uint32_t bystander) const {
    return bystander >= services_.town.roster.slot_count();
  }
  proto::NpcId id_of(std::uint32_t bystander) const;
  // Whether that mind is listed, and still out of doors.
  bool is_out(std::uint32_t index) const {
    return listings_[index].listed && !services_.town.replicator.indoors(listings_[index].npc);
  }
  // The furthest at which anybody could perceive such a thing.
  float reach_m(bool visible, float loudness) const;
  float attention_m() const { return attention_m_; }

  bool is_asleep(const Mind& mind) const;
  Sensation sense(const Mind& mind, glm::vec3 position, bool visible, float loudness) const;

  void serialize_shared(StateStream& state);

 private:
  struct Listing {
    NpcId npc = proto::kNoNpc;
    // Where it stands in the lists, if it does. That lags behind its body.
    bool listed = false;
    glm::vec3 at{};
  };

  static aoi::Interest make_lists(const aoi::Bounds& bounds);
  void list(std::uint32_t index);
  void commit();

  const Services& services_;
  const MindPool& pool_;
  aoi::Bounds bounds_;
  aoi::Interest lists_;
  Bystanders bystanders_{bounds_};
  base::HugeVector<Bystanders::Spot> spots_;
  std::vector<proto::NpcId> stranger_ids_;
  // By the mind's index.
  base::HugeVector<Listing> listings_;
  float sight_m_ = 0;
  float hearing_m_ = 0;
  float attention_m_ = 0;
};

}  // namespace townsfolk::sim
