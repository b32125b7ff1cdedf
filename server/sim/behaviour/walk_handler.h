#pragma once

#include <cstdint>

#include "base/slot.h"
#include "proto/ids.h"
#include "server/nav/crowd/crowd_types.h"

namespace townsfolk::sim {

// Tells which walks the members of a party can make together.
struct WalkPurpose {
  enum class Kind : std::uint8_t {
    // An activity goes to its place. `number` is that place.
    kActivity,
    // The rest are walks of a tree. `number` is a place, or for the last the point of a route.
    kVisit,
    kSpot,
    kWaypoint,
  };
  bool operator==(const WalkPurpose&) const = default;

  Kind kind = Kind::kActivity;
  std::uint32_t number = 0;
};

// A module that leads the walk of an NPC's top activity for a while: with a party, through a queue,
// or after a person. None of these functions may start or end an activity.
class WalkHandler {
 public:
  virtual ~WalkHandler() = default;

  // Starts the walk of a member of a party, now or once the party is ready.
  virtual void walk_together(Slot npc, const nav::Trip& trip, WalkPurpose purpose) = 0;
  // The schedule sets out for a place at which it takes no room. True if the module leads it there.
  virtual bool takes_row(Slot npc, proto::PlaceId place) = 0;
  // True if the end of this walk is the module's business, and not the end of the activity's walk.
  virtual bool takes_arrival(Slot npc, bool reached) = 0;
  // The tree no longer waits for its walk.
  virtual void drop_walk(Slot npc) = 0;
  virtual void prefetch(Slot npc) const = 0;
  virtual bool leads(Slot npc) const = 0;
  // No activity of a lower priority may interrupt the NPC now. Any thread may ask.
  virtual int least_priority(Slot npc) const = 0;
};

}  // namespace townsfolk::sim
