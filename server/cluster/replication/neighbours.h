#pragma once

#include <algorithm>
#include <vector>

#include "server/cluster/config/cluster_config.h"
#include "server/cluster/transport/codec.h"
#include "server/sim/district/tidings.h"

// What holders tell each other outside the log. Each message replaces the last.
namespace townsfolk::cluster {

struct BorderUpdate {
  DistrictId district = 0;
  sim::Fringe fringe;

  void carry_state(StateStream& stream) {
    carry_district(district, stream);
    stream.carry(fringe);
  }
};

struct FullPlaces {
  DistrictId district = 0;
  // In order. Those past what fits in a message are taken to have room.
  std::vector<proto::PlaceId> places;

  void carry_state(StateStream& stream) {
    carry_district(district, stream);
    constexpr std::size_t kPlacesMax = kMessageBytesMax / sizeof(proto::PlaceId);
    const std::size_t count = stream.pass_count(std::min(places.size(), kPlacesMax));
    if (stream.reading()) places.resize(count);
    stream.carry_bytes(std::as_writable_bytes(std::span(places).first(count)));
  }
};

}  // namespace townsfolk::cluster
