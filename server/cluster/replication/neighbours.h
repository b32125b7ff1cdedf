#pragma once

#include <algorithm>
#include <vector>

#include "server/cluster/config/cluster_config.h"
#include "server/cluster/transport/codec.h"
#include "server/sim/town/border_messages.h"

// What holders tell each other outside the log. Each message replaces the last.
namespace townsfolk::cluster {

struct BorderUpdate {
  DistrictId district = 0;
  sim::BorderReport fringe;

  void serialize(StateStream& stream) {
    serialize_district(district, stream);
    stream.fields(fringe);
  }
};

struct FullPlaces {
  DistrictId district = 0;
  // In order. Those past what fits in a message are taken to have room.
  std::vector<proto::PlaceId> places;

  void serialize(StateStream& stream) {
    serialize_district(district, stream);
    constexpr std::size_t kPlacesMax = kMessageBytesMax / sizeof(proto::PlaceId);
    const std::size_t count = stream.item_count(std::min(places.size(), kPlacesMax));
    if (stream.reading()) places.resize(count);
    stream.raw_bytes(std::as_writable_bytes(std::span(places).first(count)));
  }
};

}  // namespace townsfolk::cluster
