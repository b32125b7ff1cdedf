#pragma once

#include <absl/container/flat_hash_map.h>

#include <tuple>
#include <vector>

#include "server/world/rules/goal_rules.h"

namespace townsfolk::world {

// Computes one NPC's walk times from the level's routes. A site is a PlaceId. It holds one thread's
// working memory, which has no effect on its answers.
class Walks final : public learning::Geography {
 public:
  // The site at which the walker stands.
  static constexpr learning::Site kHere = kNoPlace;

  struct Walker {
    PlaceId home = 0;
    float speed_m_s = kWalkingSpeedMS;
    nav::GroundPoint here;
    // The place where the walker has a seat, which it would keep for another activity there.
    PlaceId seat = kNoPlace;
    std::uint8_t body_kind = 0;
  };

  Walks(const World& world, const GoalRules& goals) : world_(world), goals_(goals) {}

  void set_walker(const Walker& walker);
  std::span<const Walk> walks_from(learning::Site site) override;

 private:
  // The distance to the edge of the place, or a negative number if there is no route.
  float length_m(learning::Site from, PlaceId to);

  const World& world_;
  const GoalRules& goals_;
  Walker walker_;
  // The walks of this walker that were asked for so far, a row for each site.
  std::vector<learning::Site> sites_;
  std::vector<Walk> walks_;
  // By kind of body and the two places.
  absl::flat_hash_map<std::tuple<std::uint8_t, PlaceId, PlaceId>, float> lengths_m_;
};

// Computes Rules::walk_minutes: the median over a sample of the homes of the NPCs that plan.
std::vector<int> typical_walk_minutes(const World& world, const GoalRules& goals);

}  // namespace townsfolk::world
