#pragma once

#include <cstdint>
#include <glm/vec3.hpp>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "cognition/behaviour/runner.h"
#include "server/world/rules/world.h"

namespace townsfolk::sim {

// One line of the trace.
struct TraceEvent {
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
  world::PlaceId place = world::kNoPlace;
  behaviour::TreeId activity = 0;
  std::uint16_t slot = 0;
  // Game seconds by which an arrival missed its row's `arrive_by`.
  std::int32_t late_s = 0;
  glm::vec3 position{};
  // The node at which a tree failed.
  std::uint32_t subject = 0;
  behaviour::Fault fault = behaviour::Fault::kNone;
  // An activity that ends is only suspended, or one that starts goes on from where it was.
  bool continues = false;
  // What a tree has logged.
  std::string message;
  // Town::record fills in the rest. The id is kNoNpc for an event that no NPC performs.
  proto::NpcId npc = proto::kNoNpc;
  proto::NameId role = 0;
  std::string name;
};

// A module's line of the trace.
struct Note {
  struct Field {
    std::string_view key;
    std::variant<double, std::string, bool> value;
  };

  std::string_view event;  // A constant, such as "born".
  proto::NpcId id = proto::kNoNpc;
  proto::NameId role = 0;
  glm::vec3 position{};
  std::vector<Field> fields;

  // Zero, or empty, where it has no such field. True is the number 1.
  double number(std::string_view key) const;
  std::string text(std::string_view key) const;
};

}  // namespace townsfolk::sim
