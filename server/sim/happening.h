#pragma once

#include <cstdint>
#include <glm/vec3.hpp>

#include "cognition/behaviour/runner.h"
#include "server/world/world.h"

namespace townsfolk::sim {

// One line of the trace.
struct Happening {
  enum class Kind : std::uint8_t {
    kActivityStarted,
    kActivityEnded,
    kEventOpened,  // `npc` is the performer.
    kEventClosed,
    kSlotClaimed,
    kSlotReleased,
    kWaitingStarted,  // For room at a full place.
    kWaitingEnded,
    kRowMissed,  // The row ended before the NPC got there.
    kUnreachable,
    kLogged,
    kTreeFailed,
  };

  Kind kind = Kind::kActivityStarted;
  world::NpcId npc = 0;
  world::PlaceId place = world::kNoPlace;
  behaviour::TreeId activity = 0;
  std::uint16_t slot = 0;
  // Game seconds by which an arrival missed its row's `arrive_by`.
  std::int32_t late_s = 0;
  glm::vec3 position{};
  // The text that was logged, or the node at which a tree failed.
  std::uint32_t subject = 0;
  behaviour::Fault fault = behaviour::Fault::kNone;
};

}  // namespace townsfolk::sim
