#pragma once

#include <cstdint>
#include <optional>

#include "server/sim/places/reservations.h"
#include "server/sim/values/conditions.h"

namespace townsfolk::sim {

// Decides which row fires at a turn of a schedule that has `when`, `one_of` or `if_full`.
class RowChooser {
 public:
  struct Firing {
    // An index into the schedule's rows.
    std::uint16_t row = 0;
    // The NPC's own time for that row.
    schedule::Moment start;
  };

  // Whether `if_full: skip` looks at the places, or takes them to have room.
  enum class Room : std::uint8_t { kCounted, kAssumed };

  RowChooser(const Town& town, const Reservations& reservations, Conditions& conditions)
      : town_(town), reservations_(reservations), conditions_(conditions) {}

  // Gives nothing if every row of the turn is skipped. The calendar is asked about each row's own
  // time. Attributes, town values and room are taken as they are now.
  std::optional<Firing> choose(Slot npc, const world::Schedule& rows, std::int64_t turn,
                               Room room = Room::kCounted) const;

 private:
  struct Question {
    Slot npc;
    schedule::Moment at;
    // See Conditions::holds().
    std::uint64_t use;
    Room room;
  };

  std::optional<std::size_t> draw_alternative(Question question,
                                              std::span<const world::Row> alternatives,
                                              Random random) const;

  const Town& town_;
  const Reservations& reservations_;
  Conditions& conditions_;
};

}  // namespace townsfolk::sim
