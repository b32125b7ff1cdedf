#include "server/sim/entity/alarms.h"

namespace townsfolk::sim {

void Alarms::take_due(proto::Tick now, std::vector<Slot>& woken) {
  woken.clear();
  for (std::size_t block = 0; block < block_due_.size(); ++block) {
    if (block_due_[block] > now) continue;
    proto::Tick earliest = kOff;
    const std::size_t end = std::min((block + 1) * kBlockNpcs, due_.size());
    for (std::uint32_t npc = block * kBlockNpcs; npc < end; ++npc) {
      if (due_[npc] <= now) {
        woken.emplace_back(npc);
        due_[npc] = kOff;
      }
      earliest = std::min(earliest, due_[npc]);
    }
    block_due_[block] = earliest;
  }
}

}  // namespace townsfolk::sim
