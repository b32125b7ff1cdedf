#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "aoi/prefetch.h"
#include "proto/changes.h"
#include "proto/protocol.h"
#include "server/stream/scene/replicas.h"

namespace townsfolk::stream {

// What a client has not yet been sent about one object. A client gets only the latest state, so
// this stays one byte however long the client waits. The byte has one of three layouts:
//   entered:  kEntered, the four flags after it, and the proto::EnterReason in bits 5 and 6;
//   in view:  the four flags after kEntered, and kChangedProperties;
//   left:     kLeft, kEntered if the enter was never sent, and the proto::LeaveReason from bit 1.
using DirtyFlags = std::uint8_t;
inline constexpr DirtyFlags kEntered = 1;
inline constexpr DirtyFlags kMoved = 2;
inline constexpr DirtyFlags kTeleported = 4;
inline constexpr DirtyFlags kChangedDoing = 8;
inline constexpr DirtyFlags kChangedFeeling = 16;
// Never set it together with kEntered, which sends all the properties anyway.
inline constexpr DirtyFlags kChangedProperties = 32;
inline constexpr int kEnterReasonShift = 5;
inline constexpr DirtyFlags kLeft = 128;

constexpr bool has_left(DirtyFlags flags) { return (flags & kLeft) != 0; }
constexpr int enter_reason(DirtyFlags flags) { return flags >> kEnterReasonShift; }
constexpr int leave_reason(DirtyFlags flags) { return (flags & ~kLeft) >> 1; }

// View ids are dense, and are reused after a view closes.
using ViewId = std::uint32_t;

// What one client has in view, and the difference between that and what it has been sent.
struct alignas(64) View {
  // There is one Pending for each handle that has dirty flags.
  struct Pending {
    proto::Handle handle;
    TrackedIndex tracked;
    // The low bits of the tick of the oldest change that has not been sent.
    std::uint32_t since_tick;

    std::uint32_t ticks_waited(proto::Tick now) const {
      return static_cast<std::uint32_t>(now) - since_tick;
    }
  };
  struct Event {
    proto::Handle handle;
    std::shared_ptr<const proto::NpcEvent> event;
  };
  struct Seen {
    // kNone after the object has left.
    TrackedIndex tracked = kNone;
    // kNone if the object is not an NPC.
    proto::NpcId npc = kNone;
  };

  proto::Handle enter(Seen object, DirtyFlags flags, proto::Tick tick) {
    if (free_handles.empty()) {
      free_handles.push_back(static_cast<proto::Handle>(dirty.size()));
      dirty.emplace_back();
      seen.emplace_back();
    }
    const proto::Handle handle = free_handles.back();
    free_handles.pop_back();
    seen[handle] = object;
    mark(handle, object.tracked, flags, tick);
    return handle;
  }

  void mark(proto::Handle handle, TrackedIndex tracked, DirtyFlags flags, proto::Tick tick) {
    if (dirty[handle] == 0) pending.push_back({handle, tracked, static_cast<std::uint32_t>(tick)});
    dirty[handle] |= flags;
  }

  void leave(proto::Handle handle, proto::LeaveReason reason, proto::Tick tick) {
    mark(handle, kNone, kLeft, tick);
    dirty[handle] = static_cast<DirtyFlags>((dirty[handle] & (kLeft | kEntered)) |
                                            static_cast<int>(reason) << 1);
    seen[handle].tracked = kNone;
  }

  // Call this when a handle's changes are sent or need no sending. The caller must also remove the
  // handle from `pending`.
  void mark_clean(proto::Handle handle) {
    if (has_left(dirty[handle])) free_handles.push_back(handle);
    dirty[handle] = 0;
  }

  // Call this shortly before the view's frame is made.
  void prefetch() const {
    constexpr std::size_t kLineBytes = 64;
    constexpr std::size_t kBytesMax = 16 * kLineBytes;
    for (const auto bytes : {std::as_bytes(std::span(pending)), std::as_bytes(std::span(dirty))}) {
      for (std::size_t at = 0; at < std::min(bytes.size(), kBytesMax); at += kLineBytes) {
        aoi::prefetch(&bytes[at]);
      }
    }
  }

  // By handle. It shares a cache line with `pending`, because mark() reads nothing else.
  std::vector<DirtyFlags> dirty;
  std::vector<Pending> pending;
  // By handle.
  std::vector<Seen> seen;
  std::vector<proto::Handle> free_handles;
  std::vector<Event> events;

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
};

}  // namespace townsfolk::stream
