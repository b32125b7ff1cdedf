#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "proto/framing.h"
#include "tools/sdk/cpp/playout.h"
#include "tools/sdk/cpp/replica.h"
#include "tools/sdk/cpp/server_clock.h"
#include "tools/sdk/cpp/status.h"

namespace townsfolk::client {

// One connection to a server, with no socket and no clock: the game carries the bytes each way,
// and tells the time in microseconds on any steady clock. To reconnect, make a new one.
class Client {
 public:
  // The listener must outlive the client.
  explicit Client(Listener& listener, const Options& options = {});

  // Fails once the server has closed the connection or broken the protocol, and ever after.
  Status receive(std::string_view bytes, std::int64_t now_us);
  // Call it when the link is lost. Everything leaves, and each open request gets kUnanswered.
  void end();
  // What to write to the server now, with any acknowledgement and ping that is due. Call it on
  // connecting, and then from 2 to 60 times a second.
  std::string take_output(std::int64_t now_us);

  // The first call opens the view. Only the last call before take_output() is sent.
  void move(const Pose& pose, float view_range_m);
  void request_places(proto::PlaceId first, std::uint32_t count);
  void request_sample();

  // Each leads to one Listener::on_answer(). It gives kNoRequest instead if the view is relayed, 16
  // are unanswered, or the text is not UTF-8 or does not fit in a message of 4,096 bytes.
  RequestId interact(Interaction kind, proto::NpcId npc, std::string_view text = {});
  RequestId perform(bool performing);
  RequestId join_queue(std::string_view place);
  // With no index, the server chooses the nearest free seat.
  RequestId take_seat(std::string_view place, std::optional<std::uint32_t> seat = std::nullopt);
  RequestId leave_place(std::string_view place);
  RequestId renew(std::string_view token);

  const std::optional<Welcome>& welcome() const { return welcome_; }
  const Replica& replica() const { return replica_; }
  const std::optional<FrameInfo>& last_frame() const { return last_frame_; }
  const ServerClock& clock() const { return clock_; }
  // Why the server closed the connection, if it has.
  const std::optional<proto::Closing>& closing() const { return closing_; }
  // Samples are not counted.
  std::uint64_t bytes_received() const { return bytes_received_; }

  // The tick to draw, for Track::position(): far enough behind the server that the anchors on
  // both sides of it have come. It never goes back. 0 before the first frame.
  double render_tick(std::int64_t now_us);
  // The last that render_tick() gave for this Welcome, or else the last frame's.
  double drawn_tick() const;
  proto::GameTime game_time(double tick) const;

 private:
  RequestId ask(const std::string& request);
  void handle(const Message& message, std::int64_t now_us);
  void handle_frame(const Message& frame, std::int64_t now_us);
  void handle_answer(const Message& answer);

  Listener& listener_;
  bool relayed_;
  Status status_;
  proto::Deframer deframer_{proto::kServerMessageBytesMax};
  std::string output_;
  std::string move_;
  std::optional<proto::Tick> tick_to_ack_;
  RequestId next_request_ = 1;
  std::vector<RequestId> unanswered_;
  std::optional<std::int64_t> pinged_at_us_;
  std::uint64_t bytes_received_ = 0;
  std::optional<FrameInfo> last_frame_;
  Replica replica_;
  std::optional<Welcome> welcome_;
  ServerClock clock_;
  Playout playout_;
  proto::GameTime calendar_;
  proto::Tick calendar_tick_ = 0;
  std::uint32_t calendar_speed_ = 1;
  Sample sample_;
  std::optional<proto::Closing> closing_;
};

}  // namespace townsfolk::client
