#pragma once

#include <absl/container/btree_map.h>
#include <absl/status/status.h>

#include "server/sim/module/module.h"

namespace townsfolk::v1 {
class Interact;
}

namespace townsfolk::sim {

// How any NPC, with a mind or without, answers a player who greets it, talks to it or gives to it.
class Encounters {
 public:
  explicit Encounters(const Services& services) : services_(services) {}

  absl::Status handle(const v1::Interact& order);

  void forget(world::NpcId npc) { attending_.erase(npc); }
  // Those who attend to a player keep facing it, until their time is up or it leaves.
  void advance();

  void serialize(StateStream& stream);

 private:
  struct Attention {
    proto::AvatarId avatar = proto::kNoAvatar;
    proto::Tick ends = 0;

    void serialize(StateStream& stream) { stream.fields(avatar, ends); }
  };

  absl::Status check_reach(world::NpcId npc, glm::vec3 player) const;
  void attend(world::NpcId npc, proto::AvatarId avatar, bool gift);

  const Services& services_;
  absl::btree_map<world::NpcId, Attention> attending_;
};

}  // namespace townsfolk::sim
