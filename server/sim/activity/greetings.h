#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include <vector>

#include "server/sim/activity/shows.h"

namespace townsfolk::saved {
class Greetings;
}

namespace townsfolk::sim {

// NPCs greet a player who passes. A greeting is an overlay on the NPC's stack: it does not stop the
// NPC's walk, so a town keeps the same hours whether or not anyone visits it.
class Greetings {
 public:
  Greetings(Town& town, Nearby& nearby, const Agenda& agenda, BehaviourTrees& trees,
            Activities& activities, const Shows& shows);

  // False for one who sleeps, performs, watches a show, or has more to do than an errand.
  bool may_greet(Slot npc) const;
  // Starts a greeting whatever the cooldown and the walls, unless the NPC is in one.
  void answer(Slot npc, proto::AvatarId avatar);
  // Gives kNoAvatar unless the NPC is in a greeting.
  proto::AvatarId greeted_by(Slot npc) const;
  std::uint64_t total() const { return total_; }

  // A listener hears of each meeting, and may clear `greets`.
  struct Meeting {
    Slot npc;
    proto::AvatarId avatar;
    bool greets;
  };
  Signal<Meeting&> meeting;

  // The core calls the next four.
  void place_avatar(const proto::PlaceAvatar& avatar);
  void remove_avatar(proto::AvatarId avatar);
  // Starts a greeting, unless the NPC is busy, has just greeted this avatar, or cannot see it.
  void meet(Slot npc, proto::AvatarId avatar);
  // Ticks the greetings that are due, and ends those that are done.
  void advance();

 private:
  struct Greeting {
    proto::AvatarId avatar;
    proto::Tick wake_tick;
    proto::Tick last_tick;
    glm::vec3 position_before;
    glm::vec2 facing_before;
    std::vector<std::byte> state;
  };
  using Pair = std::pair<Slot, proto::AvatarId>;

  void begin(Slot npc, proto::AvatarId avatar);
  void start_cooldown(Pair pair, proto::Tick until);
  bool goes_on(Slot npc, Greeting& greeting);
  void finish(Slot npc);
  void forget(Slot npc);

  bool save(Slot npc, saved::Greetings& out, SnapshotWriter& writer) const;
  void load(Slot npc, const saved::Greetings& in, const SnapshotReader& reader);
  void serialize_exact(StateStream& stream);
  void on_entered(std::span<const Slot> npcs, Entry entry);

  Town& town_;
  Nearby& nearby_;
  Nearby::OwnerId owner_;
  const Agenda& agenda_;
  BehaviourTrees& trees_;
  Activities& activities_;
  const Shows& shows_;
  ActivityId greeting_;
  absl::btree_map<proto::AvatarId, std::uint32_t> observers_;
  absl::btree_map<Slot, Greeting> running_;
  // Until when each NPC must not greet an avatar again; and the same in order of that tick.
  absl::btree_map<Pair, proto::Tick> cooldowns_;
  absl::btree_set<std::pair<proto::Tick, Pair>> cooldown_ends_;
  std::uint64_t total_ = 0;
};

}  // namespace townsfolk::sim
