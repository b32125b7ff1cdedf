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

// What a client has yet to be told of one thing, as bits. It is told only the latest state, so
// this stays one byte however long the client makes it wait.
using News = std::uint8_t;
inline constexpr News kEntered = 1;
inline constexpr News kMoved = 2;
inline constexpr News kTeleported = 4;
inline constexpr News kChangedDoing = 8;
inline constexpr News kChangedFeeling = 16;
// Two bits for the proto::EnterReason.
inline constexpr int kEnterReasonShift = 5;
// Of the bits above, a thing that has left keeps only kEntered. Its proto::LeaveReason follows
// that.
inline constexpr News kLeft = 128;

constexpr bool has_left(News news) { return (news & kLeft) != 0; }
constexpr int enter_reason(News news) { return news >> kEnterReasonShift; }
constexpr int leave_reason(News news) { return (news & ~kLeft) >> 1; }

// Dense, and used again once a view is closed.
using ViewId = std::uint32_t;

// What one client has in view, and the difference between that and what it has been sent.
struct alignas(64) View {
  // A handle that has news. There is one for each such handle.
  struct Pending {
    proto::Handle handle;
    Slot slot;
    std::uint32_t since_tick;
  };
  struct Event {
    proto::Handle handle;
    std::shared_ptr<const proto::NpcEvent> event;
  };
  struct Seen {
    // kNone once it has left.
    Slot slot = kNone;
    // kNone for what is not an NPC.
    proto::NpcId npc = kNone;
  };

  proto::Handle enter(Seen thing, News first_news, proto::Tick tick) {
    if (free_handles.empty()) {
      free_handles.push_back(static_cast<proto::Handle>(news.size()));
      news.emplace_back();
      seen.emplace_back();
    }
    const proto::Handle handle = free_handles.back();
    free_handles.pop_back();
    seen[handle] = thing;
    note(handle, thing.slot, first_news, tick);
    return handle;
  }

  void note(proto::Handle handle, Slot slot, News more, proto::Tick tick) {
    if (news[handle] == 0) pending.push_back({handle, slot, static_cast<std::uint32_t>(tick)});
    news[handle] |= more;
  }

  void leave(proto::Handle handle, proto::LeaveReason reason, proto::Tick tick) {
    note(handle, kNone, kLeft, tick);
    news[handle] =
        static_cast<News>((news[handle] & (kLeft | kEntered)) | static_cast<int>(reason) << 1);
    seen[handle].slot = kNone;
  }

  // Call when a handle's news has been sent or needs no sending, and drop it from `pending`.
  void settle(proto::Handle handle) {
    if (has_left(news[handle])) free_handles.push_back(handle);
    news[handle] = 0;
  }

  // For a view whose frame is soon to be made.
  void prefetch() const {
    constexpr std::size_t kLineBytes = 64;
    constexpr std::size_t kBytesMax = 16 * kLineBytes;
    for (const auto bytes : {std::as_bytes(std::span(pending)), std::as_bytes(std::span(news))}) {
      for (std::size_t at = 0; at < std::min(bytes.size(), kBytesMax); at += kLineBytes) {
        aoi::prefetch(&bytes[at]);
      }
    }
  }

  // Noting news reads only these two, which share a cache line.
  std::vector<News> news;  // By handle.
  std::vector<Pending> pending;
  std::vector<Seen> seen;  // By handle.
  std::vector<proto::Handle> free_handles;
  std::vector<Event> events;

  proto::AvatarId avatar = proto::kNoAvatar;
  // Whether the avatar has a position yet.
  bool placed = false;
  glm::vec3 centre{};
  float range_m = 0;
  float range_max_m = 0;
  CellRect watched;
};

}  // namespace townsfolk::stream
