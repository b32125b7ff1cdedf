#pragma once

#include <span>

#include "proto/anchor.h"
#include "proto/protocol.h"

namespace townsfolk::v1 {
class Motions;
}

namespace townsfolk::proto {

struct Motion {
  Handle handle = 0;
  Anchor anchor;
  bool teleported = false;

  bool operator==(const Motion&) const = default;
};

// A standing body's anchor is sent as no older than this, since its age no longer moves it.
inline constexpr std::int32_t kStandingAgeMax = 127;

// Fills the empty `columns`. Positions go relative to `near`, which keeps them to two bytes.
void encode_motions(std::span<const Motion> motions, Tick frame_tick, glm::vec3 near,
                    v1::Motions& columns);

}  // namespace townsfolk::proto
