#pragma once

#include <optional>
#include <string>

#include "aoi/types.h"
#include "proto/commands.h"

namespace townsfolk::stream {

// What is wrong with a client's report, and the remedy, if anything is.
std::optional<std::string> find_fault(const proto::PlaceAvatar& report, const aoi::Bounds& bounds);

// Turns a client's reports of its position into commands, at a rate that the town can bear.
class AvatarRelay {
 public:
  // Replaces a report that is still held.
  void report(const proto::PlaceAvatar& latest) { held_ = latest; }
  // The command to give now, if any: at most one a tick.
  std::optional<proto::PlaceAvatar> release(proto::Tick now);
  bool has_joined() const { return given_.has_value(); }

 private:
  std::optional<proto::PlaceAvatar> held_;
  std::optional<proto::PlaceAvatar> given_;
  proto::Tick given_at_ = 0;
  proto::Tick next_jump_at_ = 0;
};

}  // namespace townsfolk::stream
