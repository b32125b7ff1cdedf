#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/slot.h"
#include "cognition/behaviour/program.h"
#include "cognition/behaviour/value.h"
#include "cognition/behaviour/vocabulary.h"
#include "proto/changes.h"
#include "server/nav/crowd/crowd_types.h"
#include "server/sim/behaviour/walk_handler.h"

namespace townsfolk::sim {

// What a tree asked for. Trees tick in parallel, so these wait to be applied in a fixed order.
struct Effect {
  // A walk that the NPC makes with its party.
  struct JointTrip {
    nav::Trip trip;
    WalkPurpose purpose;
  };
  struct Stop {};
  // No way leads to where the tree wants to go.
  struct Strand {};
  struct Face {
    glm::vec2 direction;
  };
  // The NPC is at its post, and turns the way that its place faces.
  struct FaceFront {};
  struct Play {
    proto::NameId animation;
  };
  struct Announce {
    proto::NpcEvent::Kind kind;
    std::string text;
  };
  struct Log {
    std::string message;
    // Set where the tree is not the one that the NPC runs now.
    std::optional<behaviour::TreeId> tree;
  };
  struct ClaimSlot {};
  struct ReleaseSlot {};
  struct Emit {
    behaviour::Symbol event;
    float radius_m;
    double value;
  };
  // An action that a module carries out.
  struct Perform {
    const behaviour::WordInfo* word;
    std::vector<behaviour::Value> arguments;

    bool is_lasting() const { return word->role == behaviour::WordInfo::Role::kLasting; }
  };
  // An effect of a creature that its module applies, and BehaviourTrees never sees.
  struct Custom {
    std::uint8_t code;
    std::string text;
  };
  using What = std::variant<nav::Trip, JointTrip, Stop, Strand, Face, FaceFront, Play, Announce,
                            Log, ClaimSlot, ReleaseSlot, Emit, Perform, Custom>;

  Slot npc;
  // Set when the tree is a greeting, which runs over the NPC's activity.
  proto::AvatarId greeted;
  What what;

  // Only the NPC's top activity may have such an effect.
  bool controls_body() const {
    return std::visit(
        []<typename Kind>(const Kind& effect) {
          if constexpr (std::is_same_v<Kind, Perform>) return effect.is_lasting();
          return !std::is_same_v<Kind, Announce> && !std::is_same_v<Kind, Log> &&
                 !std::is_same_v<Kind, Emit>;
        },
        what);
  }
};

}  // namespace townsfolk::sim
