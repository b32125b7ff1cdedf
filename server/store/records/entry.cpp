#include "server/store/records/entry.h"

#include <utility>

#include "base/random.h"

namespace townsfolk::store {

// The upper half covers only the anchors. If that half of a Check is 0, the anchors are not
// checked.
std::uint64_t digest_of(const proto::Changes& changes) {
  std::uint64_t digest = 0;
  const auto add = [&digest](auto... values) {
    std::uint64_t item = 0;
    ((item = item * 1'000'003 + static_cast<std::uint64_t>(values)), ...);
    digest = combine(digest, item);
  };
  const auto add_anchor = [&](proto::NpcId npc, const proto::Anchor& anchor) {
    const auto& position = anchor.position_cm;
    const auto& velocity = anchor.velocity_mm_per_tick;
    add(npc, position[0], position[1], position[2], velocity[0], velocity[1], velocity[2]);
  };
  for (const auto& one : changes.appeared) add_anchor(one.npc, one.anchor);
  for (const auto& one : changes.anchors) add_anchor(one.npc, one.anchor);
  const std::uint64_t motion = std::exchange(digest, 0);
  for (const auto& one : changes.disappeared) add(one.npc, one.reason);
  for (const auto& one : changes.appeared) add(one.npc, one.reason);
  for (const auto& [npc, doing] : changes.doings) {
    add(npc, doing.activity, doing.animation, doing.feeling.emotion, doing.feeling.intensity);
  }
  for (const auto& one : changes.place_events) add(one.place, one.opened, one.performer);
  for (const auto& one : changes.npc_events) add(one.npc, one.kind, one.avatar);
  for (const auto& one : changes.outcomes) add(one.refusal);
  return motion << 32 | (digest & UINT32_MAX);
}

}  // namespace townsfolk::store
