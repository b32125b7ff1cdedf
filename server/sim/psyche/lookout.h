#pragma once

#include <optional>
#include <vector>

#include "aoi/interest.h"
#include "server/sim/faculty.h"
#include "server/sim/psyche/mind.h"

namespace townsfolk::sim {

// What one NPC's senses make of something.
struct Sensation {
  float distance_m = 0;
  bool seen = false;
  bool heard = false;
};

// Finds who may perceive what. Everyone with a mind who is out of doors stands in sentinel lists of
// their own. Nothing observes those for long: each look finds its sentinels by binary search.
class Lookout {
 public:
  using Candidates = aoi::Buffer<aoi::Node>;

  Lookout(const Core& core, const MindPool& pool);

  void add(const Mind& mind);
  void remove(const Mind& mind);
  // Brings a share of the lists up to date, or all of them.
  void advance();
  void catch_up();

  // The indexes of the minds that may be within that distance, in no set order. Any thread may ask.
  void find_candidates(glm::vec3 centre, float range_m, Candidates& found) const;
  // The same, going only by where they are listed.
  void find_listed(glm::vec3 centre, float range_m, Candidates& found) const;
  // Where that mind's body is, without reading the mind. Nothing once it has gone.
  std::optional<nav::GroundPoint> position_of(std::uint32_t index) const;
  // Where a candidate stands in the lists, which is cheaper to read and a few ticks old.
  const glm::vec3* listed_at(std::uint32_t index) const {
    return listings_[index].listed ? &listings_[index].at : nullptr;
  }
  proto::NpcId id_of(std::uint32_t index) const {
    return core_.town.roster.id_of(listings_[index].npc);
  }
  // The furthest at which anybody could perceive such a thing.
  float reach_m(bool visible, float loudness) const;

  bool is_asleep(const Mind& mind) const;
  Sensation sense(const Mind& mind, glm::vec3 position, bool visible, float loudness) const;

  void carry_shared_state(StateStream& state);

 private:
  struct Listing {
    NpcId npc = proto::kNoNpc;
    // Where it stands in the lists, if it does. That lags behind its body.
    bool listed = false;
    glm::vec3 at{};
  };

  static aoi::Interest make_lists(const aoi::Bounds& bounds);
  void list(std::uint32_t index);
  void refresh(std::size_t first, std::size_t last);

  const Core& core_;
  const MindPool& pool_;
  aoi::Bounds bounds_;
  aoi::Interest lists_;
  // By the mind's index.
  std::vector<Listing> listings_;
  float sight_m_ = 0;
  float hearing_m_ = 0;
};

}  // namespace townsfolk::sim
