#include "server/stream/avatars/move_limiter.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

#include "server/stream/limits.h"

namespace townsfolk::stream {

// Each test is written so that a NaN fails it.
std::optional<std::string> check_move(const proto::PlaceAvatar& report, const aoi::Bounds& bounds) {
  const glm::vec3 at = report.position;
  if (!bounds.contains(at.x, at.z) || !(std::abs(at.y) <= aoi::kMaxCoordinateM)) {
    return fmt::format(
        "the position ({}, {}, {}) is not in the world: keep x from {} to {} and z "
        "from {} to {}, in metres",
        at.x, at.y, at.z, bounds.min_x, bounds.max_x, bounds.min_z, bounds.max_z);
  }
  if (const float speed = glm::length(report.velocity_m_s); !(speed <= kAvatarSpeedMaxMS)) {
    return fmt::format("the speed is {}: send at most {} metres a second", speed,
                       kAvatarSpeedMaxMS);
  }
  if (!std::isfinite(report.facing.x)) return "the heading is not finite: send it in radians";
  const bool range_allowed =
      report.view_range_m > 0 && report.view_range_m <= proto::kViewRangeMaxM;
  if (!range_allowed) {
    return fmt::format("the view range is {}: ask for more than 0 and at most {} metres",
                       report.view_range_m, proto::kViewRangeMaxM);
  }
  return std::nullopt;
}

std::optional<proto::PlaceAvatar> MoveLimiter::release(proto::Tick now) {
  if (given_ && now == given_at_) return std::nullopt;
  if (!held_) {
    if (!given_ || given_->velocity_m_s == glm::vec3(0) || now - given_at_ < kCoastTicks) {
      return std::nullopt;
    }
    held_ = given_;
    held_->velocity_m_s = {};
  }
  proto::PlaceAvatar next = *held_;
  const float reach_before_m = reach_m_;
  const bool arrived = !speed_max_m_s_ || apply_speed_limit(next, now);
  if (given_) {
    const float shift_m = glm::distance(next.position, given_->position) +
                          std::abs(next.view_range_m - given_->view_range_m);
    if (shift_m > kJumpM) {
      if (now < next_jump_at_) {
        reach_m_ = reach_before_m;
        return std::nullopt;
      }
      next_jump_at_ = now + kJumpSpacingTicks;
    }
  }
  if (arrived) held_.reset();
  if (speed_max_m_s_) last_position_ = {next.position, now};
  given_ = next;
  given_at_ = now;
  return given_;
}

bool MoveLimiter::apply_speed_limit(proto::PlaceAvatar& next, proto::Tick now) {
  const float most_m_s = *speed_max_m_s_;
  if (const float speed_m_s = glm::length(next.velocity_m_s); speed_m_s > most_m_s) {
    next.velocity_m_s *= most_m_s / speed_m_s;
  }
  if (!last_position_) {
    reach_m_ = most_m_s;
    return true;
  }
  const float elapsed_s = static_cast<float>(now - last_position_->tick) / proto::kTicksPerSecond;
  reach_m_ += most_m_s * elapsed_s;
  // The cap does not apply just after a reconnection, because the player kept moving meanwhile.
  if (given_) reach_m_ = std::min(reach_m_, most_m_s);
  const glm::vec3 way = next.position - last_position_->position;
  const float way_m = glm::length(way);
  if (way_m <= reach_m_) {
    reach_m_ -= way_m;
    return true;
  }
  next.position = last_position_->position + way * (reach_m_ / way_m);
  next.velocity_m_s = way * (most_m_s / way_m);
  reach_m_ = 0;
  return false;
}

}  // namespace townsfolk::stream
