#pragma once

#include <optional>
#include <string>

#include "aoi/types.h"
#include "proto/commands.h"

namespace townsfolk::stream {

// What is wrong with a client's report, and the remedy, if anything is.
std::optional<std::string> find_fault(const proto::PlaceAvatar& report, const aoi::Bounds& bounds);

// Where an avatar was last put.
struct Footprint {
  glm::vec3 position{};
  proto::Tick tick = 0;
};

// Turns a client's reports of its position into commands, at a rate that the town can bear.
class AvatarRelay {
 public:
  // Replaces a report that is still held.
  void report(const proto::PlaceAvatar& latest) { held_ = latest; }
  // The command to give now, if any: at most one a tick.
  std::optional<proto::PlaceAvatar> release(proto::Tick now);
  bool has_joined() const { return given_.has_value(); }
  // The last command that was given.
  const std::optional<proto::PlaceAvatar>& given() const { return given_; }
  // The avatar follows its reports no faster than this, from `start` or else its first position.
  void limit_speed(float speed_max_m_s, std::optional<Footprint> start) {
    speed_max_m_s_ = speed_max_m_s;
    footprint_ = start;
  }
  // Nothing unless its speed is limited.
  std::optional<Footprint> footprint() const { return footprint_; }
  // Another has taken the avatar over.
  void forget() {
    held_ = given_ = std::nullopt;
    footprint_.reset();
  }

 private:
  // False if it had to stop short.
  bool hold_to_speed(proto::PlaceAvatar& next, proto::Tick now);

  std::optional<float> speed_max_m_s_;
  std::optional<Footprint> footprint_;
  // How far it may still go. A second's worth is saved up, for reports that come in a bunch.
  float reach_m_ = 0;
  std::optional<proto::PlaceAvatar> held_;
  std::optional<proto::PlaceAvatar> given_;
  proto::Tick given_at_ = 0;
  proto::Tick next_jump_at_ = 0;
};

}  // namespace townsfolk::stream
