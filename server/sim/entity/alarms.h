#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "aoi/prefetch.h"
#include "base/aligned_allocator.h"
#include "base/slot.h"
#include "base/state_stream.h"
#include "proto/ids.h"

namespace townsfolk::sim {

// One alarm for each NPC. A tick reads only the earliest time of each block of NPCs, so sleepers
// cost next to nothing, and there is no queue in which a changed alarm could linger.
class Alarms {
 public:
  static constexpr proto::Tick kOff = std::numeric_limits<proto::Tick>::max();

  explicit Alarms(std::uint32_t npcs)
      : due_(npcs, kOff), block_due_((npcs + kBlockNpcs - 1) / kBlockNpcs, kOff) {}

  proto::Tick due(Slot npc) const { return due_[npc]; }
  void prefetch(Slot npc) const { aoi::prefetch(&due_[npc]); }
  void set(Slot npc, proto::Tick tick) {
    due_[npc] = tick;
    proto::Tick& earliest = block_due_[npc.index() / kBlockNpcs];
    earliest = std::min(earliest, tick);
  }

  // Makes every alarm that is on so many ticks earlier.
  void bring_forward(proto::Tick ticks);

  // Turns off the alarms that are due, and lists their NPCs in order.
  void take_due(proto::Tick now, std::vector<Slot>& woken);

  void serialize(Slot npc, StateStream& stream) {
    const proto::Tick tick = stream.value(due_[npc]);
    if (stream.reading()) set(npc, tick);
  }

 private:
  static constexpr std::uint32_t kBlockNpcs = 32;

  base::AlignedVector<proto::Tick> due_;
  // For each block, a tick that is no later than any of its alarms.
  std::vector<proto::Tick> block_due_;
  // For take_due().
  std::vector<std::uint32_t> due_blocks_;
};

}  // namespace townsfolk::sim
