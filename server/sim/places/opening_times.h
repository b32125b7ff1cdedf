#pragma once

#include <vector>

#include "base/signal.h"
#include "server/sim/places/reservations.h"

namespace townsfolk::sim {

// Opens and closes the places that have hours. It has no state but the time of day.
class OpeningTimes {
 public:
  OpeningTimes(const world::World& world, Reservations& reservations);

  bool empty() const { return sets_.empty(); }
  void update(std::int32_t time_s);

  // These places have just opened (true) or closed.
  Signal<std::span<const world::PlaceId>, bool> changed;

 private:
  struct SameHours {
    world::OpeningHours hours;
    std::vector<world::PlaceId> places;
    bool is_open = true;
  };

  Reservations& reservations_;
  std::vector<SameHours> sets_;
};

}  // namespace townsfolk::sim
