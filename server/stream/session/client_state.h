#pragma once

#include <cstdint>
#include <memory>

#include "server/stream/avatars/move_limiter.h"
#include "server/stream/session/admission.h"
#include "server/stream/session/feed.h"
#include "server/stream/session/relayed_views.h"

namespace townsfolk::stream {

// The state of one connection that both its Session and its Requests use.
struct ClientState {
  // As given to Stream::connect().
  bool local = false;
  bool stays_on_reload = false;
  proto::AvatarId avatar = proto::kNoAvatar;
  // The latest time that the stream has given to the session.
  std::int64_t now_us = 0;
  // Null until the client is welcomed.
  std::shared_ptr<Caller> caller;
  Feed feed;
  MoveLimiter moves;
  // Null until a director asks for a relayed view.
  std::unique_ptr<RelayedViews> relayed;
  Admission admission;

  const proto::Grant& grant() const { return admission.grant; }
  bool is_director() const { return grant().role == proto::Role::kDirector; }
};

}  // namespace townsfolk::stream
