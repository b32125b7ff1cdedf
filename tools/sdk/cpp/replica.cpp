#include "tools/sdk/cpp/replica.h"

#include <fmt/core.h>

#include <algorithm>

#include "proto/motion_codec.h"
#include "tools/sdk/cpp/decode.h"
#include "townsfolk/v1/frame.pb.h"

namespace townsfolk::client {
namespace {

// Far above any real view, and a bound on the memory that one frame can ask for.
constexpr proto::Handle kHandleMax = 1U << 22;

absl::Status broken_frame(std::string_view what) {
  return absl::DataLossError(fmt::format("the server sent a frame with {}", what));
}

}  // namespace

const Body* Replica::find_npc(proto::NpcId id) const {
  const auto found = npc_handles_.find(id);
  return found == npc_handles_.end() ? nullptr : &bodies_[found->second];
}

Body* Replica::body_of(proto::Handle handle) {
  const bool in_view = handle < bodies_.size() && bodies_[handle].kind != Body::Kind::kNone;
  return in_view ? &bodies_[handle] : nullptr;
}

Body* Replica::admit(proto::Handle handle) {
  if (handle > kHandleMax || body_of(handle) != nullptr || open_events_.contains(handle)) {
    return nullptr;
  }
  if (handle >= bodies_.size()) bodies_.resize(handle + 1);
  return &bodies_[handle];
}

absl::Status Replica::apply(const v1::Frame& frame, const Welcome& welcome, Listener& listener) {
  // The bodies that a frame moves are scattered, and mostly not in the cache.
  for (const proto::Handle handle : frame.motions().handles()) {
    if (handle >= bodies_.size()) continue;
    __builtin_prefetch(&bodies_[handle]);
    __builtin_prefetch(&bodies_[handle].doing);
  }
  absl::Status status = apply_leaves(frame.leaves(), listener);
  if (status.ok()) status = apply_enters(frame, welcome);
  if (status.ok()) status = apply_motions(frame);
  if (status.ok()) status = apply_doings(frame, welcome);
  if (status.ok()) status = announce(frame, listener);
  return status;
}

absl::Status Replica::apply_leaves(const v1::Leaves& leaves, Listener& listener) {
  if (leaves.handles_size() != leaves.reasons_size()) return broken_frame("uneven leaves");
  for (int row = 0; row < leaves.handles_size(); ++row) {
    const auto reason = static_cast<proto::LeaveReason>(leaves.reasons(row));
    if (Body* body = body_of(leaves.handles(row))) {
      listener.on_leave(*body, reason);
      if (body->kind == Body::Kind::kNpc) npc_handles_.erase(body->id);
      *body = {};
    } else if (const auto event = open_events_.extract(leaves.handles(row))) {
      listener.on_event_leave(event.mapped(), reason);
    } else {
      return broken_frame("a leave for something that is not in view");
    }
  }
  return absl::OkStatus();
}

absl::Status Replica::apply_enters(const v1::Frame& frame, const Welcome& welcome) {
  entered_.clear();
  for (const v1::NpcEnter& enter : frame.npcs()) {
    Body* body = admit(enter.handle());
    if (body == nullptr || enter.role() >= welcome.roles.size() ||
        !npc_handles_.try_emplace(enter.npc_id(), enter.handle()).second) {
      return broken_frame("an NPC whose handle, id or role is not free or not known");
    }
    body->kind = Body::Kind::kNpc;
    body->id = enter.npc_id();
    body->role = static_cast<proto::NameId>(enter.role());
    body->appearance_seed = enter.appearance_seed();
    body->name = enter.name();
    entered_.push_back(enter.handle());
  }
  for (const v1::AvatarEnter& enter : frame.avatars()) {
    Body* body = admit(enter.handle());
    if (body == nullptr) return broken_frame("an avatar whose handle is not free");
    body->kind = Body::Kind::kAvatar;
    body->id = enter.avatar_id();
    entered_.push_back(enter.handle());
  }
  for (const v1::PlaceEventEnter& enter : frame.place_events()) {
    if (admit(enter.handle()) == nullptr || enter.activity() >= welcome.activities.size()) {
      return broken_frame("an event whose handle is not free or whose activity is not known");
    }
    open_events_[enter.handle()] = {decode_place(enter.place()), enter.performer_npc_id(),
                                    static_cast<proto::NameId>(enter.activity()),
                                    enter.opened_tick()};
  }
  std::ranges::sort(entered_);
  return absl::OkStatus();
}

absl::Status Replica::apply_motions(const v1::Frame& frame) {
  thread_local std::vector<proto::Motion> motions;
  if (!proto::decode_motions(frame.motions(), frame.tick(), motions)) {
    return broken_frame("uneven motions");
  }
  for (const proto::Motion& motion : motions) {
    Body* body = body_of(motion.handle);
    if (body == nullptr) return broken_frame("a motion for something that is not in view");
    body->track.add(motion.anchor, motion.teleported);
  }
  const auto unplaced = [this](proto::Handle handle) { return bodies_[handle].track.empty(); };
  return std::ranges::any_of(entered_, unplaced) ? broken_frame("an enter that has no motion")
                                                 : absl::OkStatus();
}

absl::Status Replica::apply_doings(const v1::Frame& frame, const Welcome& welcome) {
  const v1::Doings& doings = frame.doings();
  const int rows = doings.handles_size();
  if (doings.activities_size() != rows || doings.animations_size() != rows ||
      doings.activity_ages_size() != rows) {
    return broken_frame("uneven doings");
  }
  for (int row = 0; row < rows; ++row) {
    Body* body = body_of(doings.handles(row));
    if (body == nullptr || doings.activities(row) >= welcome.activities.size() ||
        doings.animations(row) >= welcome.animations.size()) {
      return broken_frame("a doing whose NPC, activity or animation is not known");
    }
    // Unsigned, so that no pair of numbers overflows.
    const std::uint64_t start =
        static_cast<std::uint64_t>(frame.tick()) - doings.activity_ages(row);
    body->doing = {static_cast<proto::NameId>(doings.activities(row)),
                   static_cast<proto::NameId>(doings.animations(row)),
                   static_cast<proto::Tick>(start)};
  }
  return absl::OkStatus();
}

// Comes last, so that the listener sees only whole records.
absl::Status Replica::announce(const v1::Frame& frame, Listener& listener) {
  for (const v1::NpcEnter& enter : frame.npcs()) listener.on_enter(bodies_[enter.handle()]);
  for (const v1::AvatarEnter& enter : frame.avatars()) listener.on_enter(bodies_[enter.handle()]);
  for (const v1::PlaceEventEnter& enter : frame.place_events()) {
    listener.on_event_enter(open_events_[enter.handle()]);
  }
  for (const proto::Handle handle : frame.doings().handles()) {
    if (!std::ranges::binary_search(entered_, handle)) listener.on_doing(bodies_[handle]);
  }
  for (const v1::NpcEvent& event : frame.npc_events()) {
    const Body* body = body_of(event.handle());
    if (body == nullptr) return broken_frame("an event of an NPC that is not in view");
    // A newer server may know more kinds.
    if (event.kind() < v1::NPC_EVENT_KIND_GREETING || event.kind() > v1::NPC_EVENT_KIND_CUE)
      continue;
    listener.on_npc_event({static_cast<proto::NpcEvent::Kind>(event.kind() - 1), body->id,
                           event.avatar_id(), event.text()});
  }
  return absl::OkStatus();
}

}  // namespace townsfolk::client
