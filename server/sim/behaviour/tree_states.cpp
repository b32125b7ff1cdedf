#include "server/sim/behaviour/tree_states.h"

#include <algorithm>

namespace townsfolk::sim {

TreeStates::TreeStates(const world::World& world, std::uint32_t slots)
    : world_(&world), trees_(slots, kNoTree) {
  std::size_t spectator_bytes = 0;
  for (const world::PlaceKind& kind : world.kinds) {
    if (!kind.event) continue;
    spectator_bytes = std::max(spectator_bytes, world.program.state_bytes(kind.event->invite.tree));
  }
  std::size_t total_bytes = 0;
  for (const world::Group& group : world.groups) {
    std::size_t stride = spectator_bytes;
    for (const world::Row& row : world.schedules[group.schedule].rows) {
      stride = std::max(stride, world.program.state_bytes(row.activity.tree));
    }
    ranges_.push_back({total_bytes, stride});
    total_bytes += stride * group.count;
  }
  packed_.resize(total_bytes);
}

const std::byte* TreeStates::packed_state(Slot npc) const {
  if (npc.index() >= world_->npc_count()) return nullptr;
  const world::Group& group = world_->group_of(npc.index());
  const GroupRange& range = ranges_[&group - world_->groups.data()];
  if (world_->program.state_bytes(trees_[npc]) > range.stride) return nullptr;
  return packed_.data() + range.offset + (npc.index() - group.first) * range.stride;
}

const std::byte* TreeStates::state(Slot npc) const {
  const std::byte* packed = packed_state(npc);
  return packed != nullptr ? packed : separate_.at(npc).data();
}

std::byte* TreeStates::add(Slot npc, behaviour::TreeId tree) {
  trees_[npc] = tree;
  if (packed_state(npc) == nullptr) separate_[npc].resize(world_->program.state_bytes(tree));
  return state(npc);
}

void TreeStates::remove(Slot npc) {
  if (!separate_.empty()) separate_.erase(npc);
  trees_[npc] = kNoTree;
}

}  // namespace townsfolk::sim
