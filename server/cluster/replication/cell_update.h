#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "proto/changes.h"
#include "server/cluster/config/cluster_config.h"

// What holders and gateways tell each other of the map's cells.
namespace townsfolk::cluster {

// An NPC out of doors, as clients see it.
struct VisibleBody {
  proto::Appearance look;
  std::string name;
  // In this tick.
  bool teleported = false;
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

  bool is_empty() const;
  // Takes from its front what fits in one message. The rest is no longer fresh.
  CellUpdate take_part();
  // Whether every number that indexes a table of that world is within it.
  bool suits(const proto::WorldInfo& world) const;
  void serialize(StateStream& stream);
};

// A gateway says this twice a second, and when it changes.
struct WatchRequest {
  std::uint64_t gateway = 0;
  std::int64_t clock_us = 0;
  // In order.
  std::vector<Cell> cells;
  std::vector<Cell> copies_wanted;
  bool wants_truth = false;

  void serialize(StateStream& stream);
};

// Part of a district's true state in one gateway's cells, for `bot --verify`.
struct TruthUpdate {
  DistrictId district = 0;
  proto::Tick tick = 0;
  proto::Truth npcs;
  bool last_part = true;

  void serialize(StateStream& stream);
};

}  // namespace townsfolk::cluster
