#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_set.h>

#include <deque>
#include <functional>
#include <vector>

#include "server/sim/behaviour/behaviour_trees.h"
#include "server/sim/spatial/nearby.h"

namespace townsfolk::sim {

// NPCs greet a player who passes. The greeting runs over the NPC's activity and does not stop its
// walk, so a town keeps the same hours whether or not anyone visits it.
class Greetings {
 public:
  Greetings(Town& town, Nearby& nearby, BehaviourTrees& trees)
      : town_(town), nearby_(nearby), trees_(trees) {}

  void place_avatar(const proto::PlaceAvatar& avatar);
  void remove_avatar(proto::AvatarId avatar);

  // Starts a greeting, unless the NPC is in one, has just greeted this avatar, or cannot see it.
  void meet(NpcId npc, proto::AvatarId avatar);
  // The same, whatever the cooldown and the walls.
  void answer(NpcId npc, proto::AvatarId avatar);
  // kNoAvatar unless it is in a greeting.
  proto::AvatarId greeted_by(NpcId npc) const;
  // If set, it is told of each meeting, and says whether the NPC greets.
  std::function<bool(NpcId, proto::AvatarId)> will_greet;
  // Ticks the greetings that are due, and ends those that are done.
  void advance();

  std::uint64_t total() const { return total_; }
  void serialize_shared(StateStream& stream);

 private:
  struct Greeting {
    proto::AvatarId avatar;
    proto::Tick wake_tick;
    proto::Tick last_tick;
    glm::vec3 position_before;
    glm::vec2 facing_before;
    std::vector<std::byte> state;
  };
  using Pair = std::pair<NpcId, proto::AvatarId>;

  void begin(NpcId npc, proto::AvatarId avatar);
  bool goes_on(NpcId npc, Greeting& greeting);
  void finish(NpcId npc, const Greeting& greeting);

  Town& town_;
  Nearby& nearby_;
  BehaviourTrees& trees_;
  absl::btree_map<proto::AvatarId, std::uint32_t> observers_;
  absl::btree_map<NpcId, Greeting> running_;
  // Who must not greet whom again yet, and in order, until when.
  absl::flat_hash_set<Pair> greeted_;
  std::deque<std::pair<proto::Tick, Pair>> cooldowns_;
  std::uint64_t total_ = 0;
};

}  // namespace townsfolk::sim
