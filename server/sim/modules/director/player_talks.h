#pragma once

#include <absl/container/btree_map.h>
#include <absl/status/status.h>

#include "server/sim/activity/greetings.h"
#include "server/sim/module/module.h"

namespace townsfolk::v1 {
class Interact;
}

namespace townsfolk::saved {
class PlayerTalk;
}

namespace townsfolk::sim {

// How any NPC, with a mind or without, answers a player who greets it, talks to it or gives to it.
//
// Standing still for players tires an NPC, so that nobody can keep it from its day for ever. The
// fatigue belongs to the NPC, so a second avatar or a new connection meets the same limit.
class PlayerTalks {
 public:
  explicit PlayerTalks(const Services& services);

 private:
  struct Talk {
    // The avatar that the NPC attends to, if any.
    proto::AvatarId avatar = proto::kNoAvatar;
    proto::Tick end_tick = 0;
    // Rises with each tick that the NPC stands for a player, and falls with each other tick.
    proto::Tick fatigue_ticks = 0;
    // The fatigue has reached its limit, so the NPC stops for nobody until the fatigue is 0.
    bool resting = false;
  };

  absl::Status interact(const v1::Interact& order, bool from_first_release);
  absl::Status check_reach(Slot npc, glm::vec3 player) const;
  // Gives 0 unless the NPC is resting.
  proto::Tick rest_ticks_left(Slot npc) const;
  void attend(Slot npc, proto::AvatarId avatar, bool gift);
  // Turns the NPC to its player. Gives false if the time is up, or the player has left.
  bool keep_attending(Slot npc, const Talk& talk);
  void advance();

  bool save(Slot npc, saved::PlayerTalk& out) const;
  void load(Slot npc, const saved::PlayerTalk& in, const SnapshotReader& reader);
  void on_entered(std::span<const Slot> npcs, Entry entry);

  Town& town_;
  const Agenda& agenda_;
  Activities& activities_;
  Greetings& greetings_;
  ActivityId talking_;
  // The NPCs that attend to a player, or have any fatigue.
  absl::btree_map<Slot, Talk> talks_;
};

}  // namespace townsfolk::sim
