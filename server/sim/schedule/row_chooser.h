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

  RowChooser(const Town& town, const Reservations& reservations, Conditions& conditions)
      : town_(town), reservations_(reservations), conditions_(conditions) {}

  // Gives nothing if every row of the turn is skipped. The calendar is asked about each row's own
  // time. Attributes, town values and room are taken as they are now.
  std::optional<Firing> choose(Slot npc, const world::Schedule& rows, std::int64_t turn) const;

 private:
  std::optional<std::uint16_t> draw_alternative(Slot npc, const world::Schedule& rows, Firing first,
                                                Random random) const;

  const Town& town_;
  const Reservations& reservations_;
  Conditions& conditions_;
};

}  // namespace townsfolk::sim
