#include "server/sim/spatial/detail_map.h"

#include <algorithm>
#include <glm/common.hpp>

namespace townsfolk::sim {
namespace {

// NPCs are at full detail from a little before they can be seen, so that those who overlap have
// time to part.
constexpr float kWatchedMarginM = proto::kViewMarginM + 3;
// The watched square also covers what a moving avatar will see in the next second, up to this far.
constexpr float kLeadMaxM = 16;

nav::WatchedSquare square_round(const proto::PlaceAvatar& avatar, float reach_m) {
  const glm::vec2 half_lead =
      glm::clamp(nav::xz(avatar.velocity_m_s), -kLeadMaxM, kLeadMaxM) * 0.5F;
  return {nav::xz(avatar.position) + half_lead,
          reach_m + std::max(std::abs(half_lead.x), std::abs(half_lead.y))};
}

}  // namespace

DetailMap::DetailMap(Town& town, std::int64_t full_detail_npcs_max)
    : town_(town), full_detail_npcs_max_(full_detail_npcs_max) {}

const nav::CrowdStep& DetailMap::step_crowd() {
  using enum proto::SetDetail::Level;
  const bool all_watched =
      town_.detail == kUsual && town_.world.npc_count() <= full_detail_npcs_max_;
  players_.clear();
  squares_.clear();
  for (const auto& [id, avatar] : town_.avatars) {
    if (!avatar.spectator) players_.push_back({avatar.position, avatar.velocity_m_s});
    if (all_watched || town_.detail == kNone) continue;
    const float view_m = avatar.view_range_m + kWatchedMarginM;
    squares_.push_back(square_round(
        avatar, town_.detail == kNear ? std::min(view_m, proto::kNearDetailM) : view_m));
  }
  for (const Ghost& ghost : town_.ghosts) players_.push_back({ghost.position, ghost.velocity_m_s});
  return town_.crowd.step(players_, all_watched ? std::nullopt : nav::WatchedGround(squares_));
}

}  // namespace townsfolk::sim
