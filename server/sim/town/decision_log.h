#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/slot.h"
#include "server/sim/snapshot/copy_on_write.h"
#include "server/sim/snapshot/sections.h"
#include "server/world/rules/world.h"

namespace townsfolk::sim {

struct Decision {
  // Saves hold these numbers, so add new kinds at the end.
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
    kInterrupted,
    kResumed,
    kPlaceClosed,
    kJoinedQueue,
    kLeftQueue,
    kLostSeat,
    kLast = kLostSeat,
  };

  // The low bits of the calendar's seconds, which are enough for what is recent.
  std::uint32_t second = 0;
  world::PlaceId place : 24 = 0;
  Kind kind : 8 = Kind::kNone;
  behaviour::TreeId activity = 0;
  // An index into the log's causes. 0 is the kind's usual reason.
  std::uint16_t cause = 0;
};

// The last few decisions of each NPC, for `explain`. Nothing in the tick reads them.
class DecisionLog {
 public:
  explicit DecisionLog(std::uint32_t npcs);
  void add_sections(Sections& sections);

  // A decision that repeats the last one replaces it. The log keeps 65,535 different causes until
  // the town is next loaded; later ones are left out.
  void add(Slot npc, Decision decision, std::string_view cause);
  void clear(Slot npc) { edit(npc) = {}; }
  // Gives the oldest first.
  std::vector<Decision> of(Slot npc) const;
  std::string text(const Decision& decision, const world::World& world) const;

 private:
  using Recent = std::array<Decision, 6>;

  Recent& edit(Slot npc) {
    copies_.before_change(npc);
    return recent_[npc];
  }

  std::vector<Recent> recent_;
  CopyOnWrite<Recent> copies_;
  std::vector<std::string> causes_{""};
  absl::flat_hash_map<std::string, std::uint16_t> cause_indices_;
};

}  // namespace townsfolk::sim
