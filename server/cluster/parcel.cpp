#include "server/cluster/parcel.h"

#include <algorithm>

namespace townsfolk::cluster {

Parcel& Parcels::with_room(sim::DistrictId to, std::size_t bytes) {
  std::size_t index = parcels_.size();
  while (index > 0 && parcels_[index - 1].to != to) --index;
  if (index == 0 || bytes_[index - 1] + bytes > kMessageBytesMax) {
    parcels_.push_back({.from = from_, .to = to, .town_tick = town_tick_});
    bytes_.push_back(0);
    index = parcels_.size();
  }
  bytes_[index - 1] += bytes;
  return parcels_[index - 1];
}

void Parcels::add(sim::DistrictId to, sim::Traveller traveller) {
  // It then arrives afresh, which is better than never.
  if (traveller.state.size() > kMessageBytesMax) {
    traveller.state.clear();
    traveller.build = 0;
  }
  with_room(to, sizeof traveller + traveller.name.size() + traveller.state.size())
      .travellers.push_back(std::move(traveller));
}

void Parcels::add(sim::DistrictId to, std::string order) {
  with_room(to, sizeof order + order.size()).orders.push_back(std::move(order));
}

// A district's own go first: they are about NPCs that the others' may take away.
std::vector<Parcel> Parcels::take() {
  std::ranges::stable_partition(parcels_, [&](const Parcel& parcel) { return parcel.to == from_; });
  bytes_.clear();
  return std::exchange(parcels_, {});
}

}  // namespace townsfolk::cluster
