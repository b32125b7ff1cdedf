#pragma once

#include <optional>
#include <string_view>

#include "aoi/prefetch.h"
#include "proto/framing.h"
#include "server/stream/frames/sampler.h"
#include "server/stream/link.h"
#include "server/stream/session/client_state.h"
#include "server/stream/session/requests.h"

namespace townsfolk::v1 {
class ClientMessage;
class Move;
}  // namespace townsfolk::v1

namespace townsfolk::stream {

// One client's connection: it reads the client's messages, enforces the limits and sends frames.
// If a call returns a Closing, the caller must then call close().
class Session {
 public:
  using MaybeClosing = std::optional<proto::Closing>;

  Session(ClientId id, Link& link, bool local, SharedState& shared);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  MaybeClosing receive(std::string_view bytes, std::int64_t now_us, bool limit_rate);
  // Call it after the views are refreshed. `sampler` is null unless this tick has a true state.
  MaybeClosing advance(std::int64_t tick_due_us, const Sampler* sampler);
  // Call it after advance(), while has_more_to_relay() is true.
  MaybeClosing relay_some();
  bool has_more_to_relay() const { return client_.relayed && !client_.relayed->round_is_over(); }
  void close(const proto::Closing& closing);

  // Returns true if no other answer was queued.
  bool queue_answer(std::string_view framed) { return requests_.queue_answer(framed); }
  MaybeClosing send_answers();

  bool stays_on_reload() const { return client_.stays_on_reload || !welcomed(); }
  // Welcomes the client again, after a reload has replaced the scene.
  MaybeClosing restart();

  // Call it a few sessions ahead of advance().
  void prefetch() const {
    for (std::size_t at = 0; at < sizeof(Session); at += 64) {
      aoi::prefetch(reinterpret_cast<const char*>(this) + at);
    }
  }
  // Call it between prefetch() and advance().
  void prefetch_view() const { client_.feed.prefetch(*shared_.scene); }

  bool wants_sample() const { return wants_sample_; }
  std::size_t relayed_view_count() const { return client_.relayed ? client_.relayed->size() : 0; }

 private:
  struct PlacesWanted {
    proto::PlaceId first;
    std::uint32_t count;
  };

  bool welcomed() const { return client_.caller != nullptr; }
  MaybeClosing count_message(std::size_t wire_bytes);
  MaybeClosing handle(const v1::ClientMessage& message, std::string_view payload);
  MaybeClosing handle_hello(const v1::Hello& hello);
  void close_replaced_connections(std::uint64_t resume_key);
  void welcome();
  MaybeClosing handle_move(const v1::Move& move);
  MaybeClosing handle_ack(proto::Tick tick);
  MaybeClosing check_timeouts();
  void forward_move();
  MaybeClosing send_own_view(std::int64_t tick_due_us, const Sampler* sampler);
  MaybeClosing flush(std::size_t uncounted_bytes = 0);

  ClientId id_;
  Link& link_;
  SharedState& shared_;
  bool wants_sample_ = false;
  proto::Tick heard_at_;
  std::optional<proto::Tick> last_sent_tick_;
  std::optional<PlacesWanted> places_wanted_;
  ClientState client_;
  Requests requests_{client_, shared_};
  TickBucket messages_;
  proto::Deframer deframer_{proto::kClientMessageBytesMax};
  FrameWindow window_;
};

}  // namespace townsfolk::stream
