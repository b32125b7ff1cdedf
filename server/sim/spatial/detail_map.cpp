#include "server/sim/spatial/detail_map.h"

#include <algorithm>

namespace townsfolk::sim {
namespace {

constexpr float kWatchedCellM = 16;
// NPCs are at full detail from a little before they can be seen.
constexpr float kWatchedMarginM = proto::kViewMarginM + 4;

}  // namespace

DetailMap::DetailMap(Town& town, std::int64_t full_detail_npcs_max)
    : town_(town),
      full_detail_npcs_max_(full_detail_npcs_max),
      watched_(aoi::Coverage::create(plan_bounds(town.mesh), kWatchedCellM).value()) {
  town.sections.add("detail").exact([this](StateStream& stream) {
    stream.fields(squares_);
    if (!stream.reading()) return;
    for (glm::vec3& square : squares_) {
      stream.require(std::isfinite(square.x + square.y + square.z), "a watched square");
    }
    mark();
  });
}

const nav::CrowdStep& DetailMap::step_crowd() {
  using enum proto::SetDetail::Level;
  const bool all_watched =
      town_.detail == kUsual && town_.world.npc_count() <= full_detail_npcs_max_;
  players_.clear();
  if (!all_watched) squares_.clear();
  for (const auto& [id, avatar] : town_.avatars) {
    if (!avatar.spectator) players_.push_back({avatar.position, avatar.velocity_m_s});
    if (all_watched || town_.detail == kNone) continue;
    const float view_m = avatar.view_range_m + kWatchedMarginM;
    squares_.emplace_back(avatar.position.x, avatar.position.z,
                          town_.detail == kNear ? std::min(view_m, proto::kNearDetailM) : view_m);
  }
  for (const Ghost& ghost : town_.ghosts) players_.push_back({ghost.position, ghost.velocity_m_s});
  if (!all_watched) mark();
  return town_.crowd.step(players_, all_watched ? nullptr : &watched_);
}

void DetailMap::mark() {
  watched_.clear();
  for (const glm::vec3 square : squares_) watched_.mark(square.x, square.y, square.z);
}

}  // namespace townsfolk::sim
