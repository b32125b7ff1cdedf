#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "proto/framing.h"
#include "server/stream/asker.h"
#include "server/stream/avatar_relay.h"
#include "server/stream/flow.h"
#include "server/stream/frame_writer.h"
#include "server/stream/link.h"
#include "server/stream/request_queue.h"
#include "server/stream/sampler.h"
#include "server/stream/scene.h"

namespace townsfolk::v1 {
class ClientMessage;
class Hello;
class Move;
}  // namespace townsfolk::v1

namespace townsfolk::stream {

using CommandSink = std::function<void(const proto::Command&)>;

// What all sessions share.
struct Shared {
  Scene& scene;
  Counters& counters;
  CommandSink give_command;
  RequestSink give_request;
  std::uint64_t epoch = 0;
  proto::AvatarId last_avatar = proto::kNoAvatar;
  FramePlan plan;
  FrameWriter writer;
  // Gathers one client's messages, for one write.
  std::string out;
};

// One client's side of the protocol. A call that returns a Closing is followed by close().
class Session {
 public:
  using Outcome = std::optional<proto::Closing>;

  Session(ClientId id, Link& link, bool trusted, Shared& shared);

  Outcome receive(std::string_view bytes, std::int64_t now_us, bool limit_rate);
  // Call after the views are refreshed. `sampler` is null unless this tick has a true state.
  Outcome advance(std::int64_t tick_due_us, const Sampler* sampler);
  void close(const proto::Closing& closing);

  void add_answer(proto::AvatarId asker, std::string_view framed) {
    if (asker == avatar_) requests_.add_answer(framed);
  }
  bool wants_sample() const { return wants_sample_; }

 private:
  struct PlacesWanted {
    proto::PlaceId first;
    std::uint32_t count;
  };

  bool welcomed() const { return avatar_ != proto::kNoAvatar; }
  Outcome handle(const v1::ClientMessage& message, std::int64_t now_us);
  Outcome handle_hello(const v1::Hello& hello);
  Outcome handle_move(const v1::Move& move);
  Outcome handle_ack(proto::Tick tick);
  Outcome handle_request(const v1::Request& request);
  Outcome serve_requests();
  Outcome check_timeouts() const;
  void relay_avatar();
  void append_frame(View& view, std::int64_t tick_due_us);
  Outcome flush(std::size_t uncounted_bytes = 0);

  ClientId id_;
  Link& link_;
  Shared& shared_;
  bool trusted_;
  bool spectator_ = false;
  bool wants_sample_ = false;
  proto::AvatarId avatar_ = proto::kNoAvatar;
  proto::Tick heard_at_;
  proto::Tick next_frame_at_ = 0;
  std::optional<proto::Tick> last_frame_at_;
  proto::Tick last_calendar_at_ = 0;
  std::optional<PlacesWanted> places_wanted_;
  RequestQueue requests_;
  AvatarRelay relay_;
  Allowance messages_;
  Allowance bytes_;
  proto::Deframer deframer_{proto::kClientMessageBytesMax};
  Window window_;
};

}  // namespace townsfolk::stream
