#pragma once

#include <vector>

#include "server/cluster/config/cluster_config.h"
#include "server/cluster/proto/messages.pb.h"
#include "server/cluster/transport/codec.h"
#include "server/sim/town/border_messages.h"

// The messages between holders that do not go through the log. Each message replaces the last.
namespace townsfolk::cluster {

struct BorderUpdate {
  DistrictId district = 0;
  sim::BorderReport fringe;

  using Proto = pb::BorderUpdate;
};

void map_fields(BorderUpdate& value, pb::BorderUpdate& message, Mapping mapping);

struct FullPlaces {
  DistrictId district = 0;
  // The full places, in rising order. Any that do not fit in a message count as not full.
  std::vector<proto::PlaceId> places;

  using Proto = pb::FullPlaces;
};

void map_fields(FullPlaces& value, pb::FullPlaces& message, Mapping mapping);

}  // namespace townsfolk::cluster
