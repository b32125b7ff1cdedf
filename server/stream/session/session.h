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
  // Call it once for each pass, after the views are refreshed.
  MaybeClosing advance(std::int64_t tick_due_us);
  // Call it after advance(). If it returns true, call append_frame() and then send().
  bool take_turn() { return welcomed() && client_.feed.take_turn(shared_); }
  // These two change only this session, its view and `maker`, so different sessions may run them on
  // different threads at once. `sampler` is null unless this tick has a true state. append_frame()
  // adds to `maker.out`, and returns how many of those bytes are a sample's.
  std::size_t append_frame(FrameMaker& maker, std::int64_t tick_due_us, const Sampler* sampler);
  MaybeClosing send(std::string_view bytes, std::size_t sample_bytes, Counters& counters);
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

  // A pass calls these four in this order, each a few sessions before the next.
  void prefetch() const {
    for (std::size_t at = 0; at < sizeof(Session); at += 64) {
      aoi::prefetch(reinterpret_cast<const char*>(this) + at);
    }
  }
  void prefetch_view() const {
    const auto* view = reinterpret_cast<const char*>(&client_.feed.view(*shared_.scene));
    for (std::size_t at = 0; at < sizeof(View); at += 64) aoi::prefetch(view + at);
    aoi::prefetch(&link_);
  }
  void prefetch_view_contents() const { ViewNews::prefetch(client_.feed.view(*shared_.scene)); }
  void prefetch_link() const { link_.prefetch(); }

  bool wants_sample() const { return wants_sample_; }
  // The ground of which it wants the true state.
  proto::Square sample_square() const;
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
  MaybeClosing flush();

  ClientId id_;
  Link& link_;
  SharedState& shared_;
  bool wants_sample_ = false;
  // How often the true state has come without all the ground of the wanted sample.
  std::uint8_t sample_misses_ = 0;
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
