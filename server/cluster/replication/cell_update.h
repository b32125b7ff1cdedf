#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "proto/changes.h"
#include "server/cluster/config/cluster_config.h"
#include "server/cluster/proto/messages.pb.h"

// What holders and gateways tell each other of the map's cells.
namespace townsfolk::cluster {

// This is no part of the map. The first district publishes the world's properties under it, and
// every gateway subscribes to it. Each of its updates has all the properties that are set.
inline constexpr Cell kWorldCell = UINT32_MAX - 1;

// The properties that are set on one body, or on the world, in order of id.
using PropertyValues = std::vector<proto::PropertyChange>;

// Null if the property is unset.
const proto::PropertyValue* find_property(const PropertyValues& values, proto::PropertyId property);
void set_property(PropertyValues& values, proto::PropertyChange change);

// An NPC out of doors, as clients see it.
struct VisibleBody {
  proto::Appearance look;
  std::string name;
  // In this tick.
  bool teleported = false;
  PropertyValues properties;
};

// One tick's changes to what one district has in one cell. They apply in the order given here.
struct CellUpdate {
  Cell cell = 0;
  DistrictId district = 0;
  std::uint64_t epoch = 0;
  proto::Tick tick = 0;
  // One more than the district's last message for this cell.
  std::uint32_t sequence = 0;
  std::vector<proto::Disappearance> gone;
  // All that was known is to be forgotten here, for a whole copy follows.
  bool fresh = false;
  std::vector<VisibleBody> come;
  std::vector<proto::AnchorChange> anchors;
  std::vector<proto::DoingChange> doings;
  std::vector<proto::PlaceEvent> place_events;
  std::vector<proto::NpcEvent> npc_events;
  std::vector<proto::PropertyChange> properties;

  bool is_empty() const;
  // Takes from its front what fits in one message. The rest is no longer fresh.
  CellUpdate take_part();
  // Whether every number that indexes a table of that world is within it.
  bool suits(const proto::WorldInfo& world) const;
  using Proto = pb::CellUpdate;
};

void map_fields(CellUpdate& value, pb::CellUpdate& message, Mapping mapping);

// A gateway says this twice a second, and when it changes.
struct WatchRequest {
  std::uint64_t gateway = 0;
  std::int64_t clock_us = 0;
  // In order.
  std::vector<Cell> cells;
  std::vector<Cell> copies_wanted;
  bool wants_truth = false;

  using Proto = pb::WatchRequest;
};

void map_fields(WatchRequest& value, pb::WatchRequest& message, Mapping mapping);

// Part of a district's true state in one gateway's cells, for `bot --verify`.
struct TruthUpdate {
  DistrictId district = 0;
  proto::Tick tick = 0;
  proto::Truth npcs;
  bool last_part = true;

  using Proto = pb::TruthUpdate;
};

void map_fields(TruthUpdate& value, pb::TruthUpdate& message, Mapping mapping);

}  // namespace townsfolk::cluster
