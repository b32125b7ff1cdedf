#pragma once

#include <optional>
#include <string>

#include "aoi/types.h"
#include "proto/commands.h"

namespace townsfolk::stream {

// Returns what is wrong with a client's report and how to correct it, or nothing if it is valid.
std::optional<std::string> check_move(const proto::PlaceAvatar& report, const aoi::Bounds& bounds);

// Where and when an avatar was last placed.
struct LastPosition {
  glm::vec3 position{};
  proto::Tick tick = 0;
};

// Turns a client's reports of its position into commands, and limits their rate, their speed and
// their jumps.
class MoveLimiter {
 public:
  // Replaces a report that is still held.
  void report(const proto::PlaceAvatar& latest) { held_ = latest; }
  // Returns the command to give now, if any. There is at most one a tick.
  std::optional<proto::PlaceAvatar> release(proto::Tick now);
  bool has_joined() const { return given_.has_value(); }
  // The last command that was given.
  const std::optional<proto::PlaceAvatar>& given() const { return given_; }
  // Makes the avatar follow its reports no faster than this. With no `start`, it starts at its
  // first reported position.
  void limit_speed(float speed_max_m_s, std::optional<LastPosition> start) {
    speed_max_m_s_ = speed_max_m_s;
    last_position_ = start;
  }
  // Empty unless the avatar's speed is limited.
  std::optional<LastPosition> last_position() const { return last_position_; }
  // Call this when a director has taken over the avatar.
  void forget() {
    held_ = given_ = std::nullopt;
    last_position_.reset();
  }

 private:
  // Returns false if the limit stopped the avatar short of `next`'s position.
  bool apply_speed_limit(proto::PlaceAvatar& next, proto::Tick now);

  std::optional<float> speed_max_m_s_;
  std::optional<LastPosition> last_position_;
  // How far the avatar may still move. Up to one second's distance accumulates, because reports can
  // arrive in bursts.
  float reach_m_ = 0;
  std::optional<proto::PlaceAvatar> held_;
  std::optional<proto::PlaceAvatar> given_;
  proto::Tick given_at_ = 0;
  proto::Tick next_jump_at_ = 0;
};

}  // namespace townsfolk::stream
