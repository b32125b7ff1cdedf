#pragma once

#include <span>

#include "proto/anchor.h"
#include "proto/protocol.h"

namespace townsfolk::proto {

class WireWriter;

struct Motion {
  Handle handle = 0;
  Anchor anchor;
  bool teleported = false;

  bool operator==(const Motion&) const = default;
};

// A standing body's anchor is sent as no older than this, since its age no longer moves it.
inline constexpr std::uint32_t kStandingAgeMax = 127;

// Writes the fields of a v1::Motions. Positions go relative to `near`, which keeps them to two
// bytes.
void encode_motions(std::span<const Motion> motions, Tick frame_tick, glm::vec3 near,
                    WireWriter& out);

}  // namespace townsfolk::proto
