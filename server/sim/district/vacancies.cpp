#include "server/sim/district/vacancies.h"

namespace townsfolk::sim {

Vacancies::Vacancies(const world::World& world, const District& district,
                     Reservations& reservations)
    : reservations_(reservations),
      limited_(district.layout.count()),
      heard_from_(district.layout.count()) {
  for (world::PlaceId place = 0; place < world.places.size(); ++place) {
    if (world.kind_of(place).capacity == world::kNoLimit) continue;
    limited_[district.layout.at(world.host_position(place))].push_back(place);
  }
}

std::vector<world::PlaceId> Vacancies::full_places(DistrictId district) const {
  std::vector<world::PlaceId> full = limited_[district];
  std::erase_if(full, [&](world::PlaceId place) { return reservations_.has_room(place); });
  return full;
}

void Vacancies::hear(DistrictId other, std::span<const world::PlaceId> full) {
  for (const world::PlaceId place : limited_[other]) {
    while (!full.empty() && full.front() < place) full = full.subspan(1);
    // A checkpoint keeps the queues but not the reports, so the first report may free any place.
    if (!heard_from_[other]) reservations_.set_full_elsewhere(place, true);
    reservations_.set_full_elsewhere(place, !full.empty() && full.front() == place);
  }
  heard_from_[other] = true;
}

}  // namespace townsfolk::sim
