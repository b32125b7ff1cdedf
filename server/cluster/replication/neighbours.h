#pragma once

#include <vector>

#include "server/cluster/config/cluster_config.h"
#include "server/cluster/proto/messages.pb.h"
#include "server/cluster/transport/codec.h"
#include "server/sim/town/border_messages.h"

// What holders tell each other outside the log. Each message replaces the last.
namespace townsfolk::cluster {

struct BorderUpdate {
  DistrictId district = 0;
  sim::BorderReport fringe;

  using Proto = pb::BorderUpdate;
};

void map_fields(BorderUpdate& value, pb::BorderUpdate& message, Mapping mapping);

struct FullPlaces {
  DistrictId district = 0;
  // In order. Those past what fits in a message are taken to have room.
  std::vector<proto::PlaceId> places;

  using Proto = pb::FullPlaces;
};

void map_fields(FullPlaces& value, pb::FullPlaces& message, Mapping mapping);

}  // namespace townsfolk::cluster
