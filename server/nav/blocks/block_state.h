#pragma once

#include "cognition/common/state_stream.h"
#include "server/nav/blocks/block.h"

namespace townsfolk::nav {

inline void carry_state(const Block& block, StateStream& out) {
  out.put(block.centre.x, block.centre.y, block.centre.z, block.axis.x, block.axis.y,
          block.half_m.x, block.half_m.y);
}

}  // namespace townsfolk::nav
