#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "server/sim/format_1/decoder.h"
#include "server/sim/snapshot/core.pb.h"

// The core's state as version 1 had it. The new sections group it otherwise, so it is read whole
// before it is written.
namespace townsfolk::sim::format_1 {

// How far an NPC has come with its row, or with what has taken it from its row.
enum class StoredStep : std::uint8_t {
  kTravelling = 1,
  kWaiting,
  kActive,
  kStranded,
  kGoingToSlot,
  kWatching,
  kOnDetourWay,
  kOnDetour,
};

struct StoredBody {
  nav::GroundPoint position;
  glm::vec2 facing{};
  bool indoors = false;
  std::optional<nav::Trip> trip;
};

// Where an NPC's template acts.
struct StoredStation {
  world::PlaceId place = 0;
  nav::GroundPoint post;
  float settle_m = 0;
  std::uint16_t waypoint = 0;
};

// What has taken an NPC from its row. Version 1 had at most one, and kept no progress under it.
struct StoredDetour {
  // The name of the kind of activity that it becomes.
  std::string_view kind;
  world::PlaceId place = world::kNoPlace;
  std::optional<nav::WalkGoal> goal;
  std::optional<behaviour::Invocation> activity;
  std::string status;
};

struct StoredNpc {
  bool has_detour(std::string_view kind) const { return detour && detour->kind == kind; }

  proto::NpcId id = 0;
  const world::Group* group = nullptr;
  // Set only for a spawned NPC.
  world::PlaceId home = world::kNoPlace;
  StoredBody body;
  StoredStation station;
  saved::Doing doing;
  std::span<const std::byte> attributes;

  saved::Schedule schedule;
  // The template of the row that it is in.
  behaviour::Invocation row_activity;
  StoredStep step = StoredStep::kTravelling;
  bool arrived = false;
  std::optional<StoredDetour> detour;
  std::optional<saved::RunningTree> running;

  // Its room at the place of its row, or its turn in the line for room.
  saved::Reservations room;
  // The place at which it holds a numbered slot.
  world::PlaceId slot_place = world::kNoPlace;
  std::uint16_t slot_number = 0;
  // Set where its tree has claimed that slot.
  std::optional<nav::GroundPoint> post_before_claim;
  // Whether it counts as a performer at its place. The game may have called the show off.
  bool performs = false;
  saved::Greetings greetings;
};

// Version 1 referred to an NPC by its slot: the id of one from the world file, or else a spare one.
struct StoredTown {
  // Gives null for a slot in which nobody lives.
  StoredNpc* find(std::uint32_t slot) {
    return slot < index_of_slot.size() && index_of_slot[slot] != kNone ? &npcs[index_of_slot[slot]]
                                                                       : nullptr;
  }
  // Reads the slot of a living NPC.
  StoredNpc& read_npc(ByteReader& in) {
    StoredNpc* npc = find(in.read<std::uint32_t>());
    ByteReader::require(npc != nullptr, "an NPC");
    return *npc;
  }

  proto::Tick tick = 0;
  schedule::Moment now;
  // Game seconds since the town first started. A traveller has none.
  double age_s = 0;
  // In the order of their slots.
  std::vector<StoredNpc> npcs;
  std::vector<std::uint32_t> index_of_slot;
  // It lacks those whose show was called off.
  saved::Shows shows;
};

}  // namespace townsfolk::sim::format_1
