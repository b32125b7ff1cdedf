#pragma once

#include <optional>
#include <span>
#include <vector>

#include "server/sim/places/reservations.h"
#include "server/sim/town/district.h"

namespace townsfolk::sim {

// A place's own district counts its room. The others know only whether it is full, so that their
// NPCs do not set out for it in vain.
class Vacancies {
 public:
  Vacancies(const world::World& world, const District& district, Reservations& reservations);

  // A district's places that are full by this town's count, in order.
  std::vector<world::PlaceId> full_places(DistrictId district) const;
  void hear(DistrictId other, std::span<const world::PlaceId> full);

 private:
  Reservations& reservations_;
  // By district: its places that have a capacity, in order.
  std::vector<std::vector<world::PlaceId>> limited_;
  std::vector<bool> heard_from_;
};

}  // namespace townsfolk::sim
