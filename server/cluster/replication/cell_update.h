#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "proto/changes.h"
#include "server/cluster/config/cluster_config.h"
#include "server/cluster/proto/messages.pb.h"

// The messages between holders and gateways about the map's cells.
namespace townsfolk::cluster {

// A cell that is not on the map. The first district publishes the world's properties under it, and
// every gateway subscribes to it. Each of its updates has all the properties that are set.
inline constexpr Cell kWorldCell = UINT32_MAX - 1;

// The properties that are set on one body, or on the world, in order of id.
using PropertyValues = std::vector<proto::PropertyChange>;

// Returns null if the property is unset.
const proto::PropertyValue* find_property(const PropertyValues& values, proto::PropertyId property);
void set_property(PropertyValues& values, proto::PropertyChange change);

// An NPC out of doors, as clients see it.
struct VisibleBody {
  proto::Appearance look;
  std::string name;
  // The body teleported in this tick.
  bool teleported = false;
  PropertyValues properties;
};

// One tick's changes to what one district has in one cell. They apply in the order of the members.
struct CellUpdate {
  Cell cell = 0;
  DistrictId district = 0;
  std::uint64_t epoch = 0;
  proto::Tick tick = 0;
  // The sequence is one more than in the district's last update of this cell.
  std::uint32_t sequence = 0;
  std::vector<proto::Disappearance> gone;
  // The receiver must forget all that it knew of the cell at this point, because a full copy
  // follows.
  bool fresh = false;
  std::vector<VisibleBody> come;
  std::vector<proto::AnchorChange> anchors;
  std::vector<proto::DoingChange> doings;
  std::vector<proto::PlaceEvent> place_events;
  std::vector<proto::NpcEvent> npc_events;
  std::vector<proto::PropertyChange> properties;

  bool is_empty() const;
  // Removes and returns as much from the front as fits in one message. The rest is not `fresh`.
  CellUpdate take_part();
  // Whether every index into one of that world's tables is in range.
  bool suits(const proto::WorldInfo& world) const;
  using Proto = pb::CellUpdate;
};

void map_fields(CellUpdate& value, pb::CellUpdate& message, Mapping mapping);

// The cells that a gateway watches. It sends this twice a second, and after each change.
struct WatchRequest {
  std::uint64_t gateway = 0;
  std::int64_t clock_us = 0;
  // The cells are in rising order.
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
