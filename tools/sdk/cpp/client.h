#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "proto/framing.h"
#include "tools/sdk/cpp/replica.h"
#include "tools/sdk/cpp/server_clock.h"

namespace townsfolk::v1 {
class Frame;
class ServerMessage;
}  // namespace townsfolk::v1

namespace townsfolk::client {

struct Options {
  // Only watch: nobody sees, greets or avoids this player.
  bool spectator = false;
  // 0 takes the server's default.
  std::uint32_t bytes_per_second = 0;
};

struct Pose {
  glm::vec3 position{};
  glm::vec3 velocity_m_s{};
  // From +x towards +z.
  float heading_rad = 0;
};

// One connection to a server, with no socket and no clock: the game carries the bytes each way,
// and tells the time in microseconds on any steady clock. To reconnect, make a new one.
class Client {
 public:
  // The listener must outlive the client.
  explicit Client(Listener& listener, const Options& options = {});

  // Fails once the server has closed the connection or broken the protocol, and ever after.
  absl::Status receive(std::string_view bytes, std::int64_t now_us);
  // What to write to the server now, with any acknowledgement and ping that is due. Call it on
  // connecting, and then from 2 to 60 times a second.
  std::string take_output(std::int64_t now_us);

  // The first call opens the view. Only the last call before take_output() is sent.
  void move(const Pose& pose, float view_range_m) { move_ = {pose, view_range_m}; }
  void request_places(proto::PlaceId first, std::uint32_t count);
  void request_sample();

  const std::optional<Welcome>& welcome() const { return welcome_; }
  const Replica& replica() const { return replica_; }
  const std::optional<FrameInfo>& last_frame() const { return last_frame_; }
  const ServerClock& clock() const { return clock_; }
  // Why the server closed the connection, if it has.
  const std::optional<proto::Closing>& closing() const { return closing_; }
  // Samples are not counted.
  std::uint64_t bytes_received() const { return bytes_received_; }

  // The tick to draw, for Track::position(): far enough behind the server that the anchors on
  // both sides of it have come. 0 before the first frame.
  double render_tick(std::int64_t now_us) const;
  proto::GameTime game_time(double tick) const;

 private:
  struct Move {
    Pose pose;
    float view_range_m;
  };

  absl::Status receive_message(const proto::Deframer::Message& wire, std::int64_t now_us);
  absl::Status handle(const v1::ServerMessage& message, std::int64_t now_us);
  absl::Status handle_frame(const v1::Frame& frame);

  Listener& listener_;
  absl::Status status_;
  proto::Deframer deframer_{proto::kServerMessageBytesMax};
  std::string output_;
  std::optional<Move> move_;
  bool ack_due_ = false;
  std::optional<std::int64_t> pinged_at_us_;
  std::uint64_t bytes_received_ = 0;
  std::optional<FrameInfo> last_frame_;
  Replica replica_;
  std::optional<Welcome> welcome_;
  ServerClock clock_;
  proto::GameTime calendar_;
  proto::Tick calendar_tick_ = 0;
  std::uint32_t calendar_speed_ = 1;
  Sample sample_;
  std::optional<proto::Closing> closing_;
};

}  // namespace townsfolk::client
