#pragma once

#include <cstdint>
#include <vector>

#include "proto/changes.h"
#include "proto/protocol.h"
#include "server/stream/scene/replicas.h"

namespace townsfolk::stream {

// What a client has not yet been sent about one object. A client gets only the latest state, so
// this stays one byte however long the client waits.
using DirtyFlags = std::uint8_t;
inline constexpr DirtyFlags kEntered = 1;
inline constexpr DirtyFlags kMoved = 2;
inline constexpr DirtyFlags kTeleported = 4;
inline constexpr DirtyFlags kChangedDoing = 8;
inline constexpr DirtyFlags kChangedFeeling = 16;
inline constexpr DirtyFlags kChangedProperties = 32;
inline constexpr DirtyFlags kLeft = 64;

// No object has this index. It stands in a view for a handle that is not in use.
inline constexpr TrackedIndex kNothing = 0;

// View ids are dense, and are reused after a view closes.
using ViewId = std::uint32_t;

// The news about one object that a client lacks.
struct Pending {
  proto::Handle handle = kNone;
  TrackedIndex tracked = kNothing;
  // The low bits of the first tick whose changes may not have been sent.
  std::uint32_t since_tick = 0;
  // The object's id if it is an NPC. It is set only for what waits in a View.
  proto::NpcId npc = kNone;
  DirtyFlags flags = 0;
  // A proto::LeaveReason with kLeft, and otherwise a proto::EnterReason.
  std::uint8_t reason = 0;

  std::uint32_t ticks_waited(proto::Tick now) const {
    return static_cast<std::uint32_t>(now) - since_tick;
  }
};

// What one client has in view, and what it has not been sent. ViewNews brings it up to date.
struct alignas(64) View {
  // By handle: the objects that were in view at `read_tick`.
  std::vector<TrackedIndex> seen;
  // The enters and leaves after `read_tick`, in order. They have no handles yet.
  std::vector<Pending> crossings;
  // The scene's changes up to this tick are sent, or are in `held_back` and `held_leaves`.
  proto::Tick read_tick = 0;
  std::vector<Pending> held_back;
  std::vector<Pending> held_leaves;
  std::vector<proto::Handle> free_handles;

  proto::AvatarId avatar = proto::kNoAvatar;
  // True once the avatar has a position.
  bool placed = false;
  // True if the world's properties left no budget for bodies the last time that there was any.
  bool bodies_go_first = false;
  glm::vec3 centre{};
  float range_m = 0;
  float range_max_m = 0;
  CellRect watched;
  // The client lacks the changes to the world's properties from this tick on.
  proto::Tick world_properties_since = kAllProperties;

  std::size_t waiting_count() const { return held_back.size() + held_leaves.size(); }
};

}  // namespace townsfolk::stream
