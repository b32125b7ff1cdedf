#pragma once

#include "cognition/common/state_writer.h"
#include "server/nav/blocks/block.h"

namespace townsfolk::nav {

inline void write_state(const Block& block, StateWriter& out) {
  out.put(block.centre.x, block.centre.y, block.centre.z, block.axis.x, block.axis.y,
          block.half_m.x, block.half_m.y);
}

}  // namespace townsfolk::nav
