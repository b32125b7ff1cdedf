#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "server/nav/crowd/crowd_types.h"
#include "server/world/world.h"

namespace townsfolk::sim {

// Who has taken an NPC from its row. Each may take it from those before it in this list.
enum class Borrower : std::uint8_t {
  kNobody,
  kConversation,
  kMotive,
  kPlayer,
  kFeeling,
  kDirector
};

// What a borrowed NPC does: it walks, if there is anywhere to go, and then runs the template, if
// there is one. Its rows go on changing meanwhile, and it takes up the current one afterwards.
struct Detour {
  Borrower borrower = Borrower::kNobody;
  // Becomes the place at which its template acts. It takes no seat there.
  world::PlaceId place = world::kNoPlace;
  // If left out, the place's entrance; with no place either, it stops where it stands.
  std::optional<nav::Goal> goal;
  std::optional<behaviour::Invocation> activity;
  // For `explain`, such as "talking with Mei".
  std::string status;
};

struct DetourNews {
  enum class Kind : std::uint8_t {
    kArrived,
    kNoWay,  // It stands, and is still borrowed.
    kLost,   // To a later borrower, a jump of the calendar, or its removal.
  };
  Kind kind = Kind::kArrived;
  Borrower borrower = Borrower::kNobody;
  world::NpcId npc = 0;
};

}  // namespace townsfolk::sim
