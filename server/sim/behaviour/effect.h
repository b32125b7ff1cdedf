#pragma once

#include <string>
#include <variant>
#include <vector>

#include "cognition/behaviour/value.h"
#include "cognition/behaviour/vocabulary.h"
#include "proto/changes.h"
#include "server/nav/crowd/crowd_types.h"

namespace townsfolk::sim {

// What a tree asked for. Trees tick in parallel, so these wait to be applied in a fixed order.
struct Effect {
  struct Stroll {
    nav::Goal goal;
    std::vector<nav::GroundPoint> turns;
  };
  struct Stop {};
  struct Face {
    glm::vec2 direction;
  };
  struct Play {
    proto::NameId animation;
  };
  struct Announce {
    proto::NpcEvent::Kind kind;
    std::string text;
  };
  struct Log {
    behaviour::Symbol message;
  };
  struct ClaimSlot {};
  struct ReleaseSlot {};
  struct Emit {
    behaviour::Symbol event;
    float radius_m;
    double value;
  };
  struct WriteShared {
    behaviour::Symbol owner;
    std::size_t offset;
    std::vector<std::byte> bytes;
  };
  // An action that a module carries out.
  struct Perform {
    const behaviour::WordInfo* word;
    std::vector<behaviour::Value> arguments;
  };
  using What = std::variant<nav::Goal, Stroll, Stop, Face, Play, Announce, Log, ClaimSlot,
                            ReleaseSlot, Emit, WriteShared, Perform>;

  proto::NpcId npc;
  // Set when the tree is a greeting, which runs over the NPC's activity.
  proto::AvatarId greeted;
  What what;
};

}  // namespace townsfolk::sim
