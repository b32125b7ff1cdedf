#include "server/sim/places/opening_times.h"

#include <map>

namespace townsfolk::sim {

OpeningTimes::OpeningTimes(const world::World& world, Reservations& reservations)
    : reservations_(reservations) {
  std::map<world::OpeningHours, std::vector<world::PlaceId>> by_hours;
  for (world::PlaceId place = 0; place < world.places.size(); ++place) {
    if (const auto& hours = world.kind_of(place).hours) by_hours[*hours].push_back(place);
  }
  for (auto& [hours, places] : by_hours) sets_.push_back({hours, std::move(places)});
}

void OpeningTimes::update(std::int32_t time_s) {
  for (SameHours& set : sets_) {
    if (set.is_open == set.hours.is_open(time_s)) continue;
    set.is_open = !set.is_open;
    for (const world::PlaceId place : set.places) reservations_.set_closed(place, !set.is_open);
    changed(set.places, set.is_open);
  }
}

}  // namespace townsfolk::sim
