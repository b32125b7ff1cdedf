#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "base/state_stream.h"
#include "server/world/world.h"

namespace townsfolk::sim {

struct Decision {
  enum class Kind : std::uint8_t {
    kNone,
    kPlaced,
    kSetOut,
    kArrived,
    kWaited,
    kGotRoom,
    kGaveUp,
    kFoundNoWay,
    kAccepted,
    kUnwilling,
    kNoFreeSlot,
    kBusy,
    kShowEnded,
    kTreeFailed,
  };

  // The low bits of the calendar's seconds, which are enough for what is recent.
  std::uint32_t second = 0;
  world::PlaceId place = world::kNoPlace;
  behaviour::TreeId activity = 0;
  Kind kind = Kind::kNone;

  std::string text(const world::World& world) const;
};

// The last few decisions of each NPC, for `explain`. Nothing in the tick reads them.
class DecisionLog {
 public:
  explicit DecisionLog(std::uint32_t npcs) : recent_(npcs) {}

  // The same decision twice running is kept once.
  void add(world::NpcId npc, const Decision& decision);
  void clear(world::NpcId npc) { recent_[npc] = {}; }
  // Oldest first.
  std::vector<Decision> of(world::NpcId npc) const;
  // For saves, and not for the hash.
  void serialize(const world::World& world, world::NpcId npc, StateStream& stream);

 private:
  std::vector<std::array<Decision, 6>> recent_;
};

}  // namespace townsfolk::sim
