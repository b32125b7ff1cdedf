#pragma once

#include <optional>
#include <random>
#include <string>

#include "tools/sdk/c/socket.h"
#include "tools/sdk/cpp/client.h"

namespace townsfolk::client {

struct ConnectionOptions {
  // Not used for a relayed view.
  Endpoint server;
  Options client;
  double silence_s = 5;
  bool reconnect = true;
};

// A Client that is kept connected, or fed with a relayed view. The listener is called only in
// poll().
class Connection {
 public:
  enum class State : std::uint8_t { kConnecting, kLive, kSilent, kClosed };

  // Throws std::invalid_argument on options that cannot work.
  Connection(Listener& listener, const ConnectionOptions& options);

  // Returns the reason, if a connection or a connection attempt has just ended.
  std::optional<proto::Closing> poll(std::int64_t now_us);
  State state() const;
  // Each connection has a new one.
  Client& client() { return *client_; }

  // False, with nothing changed, for a pose that would make the server disconnect.
  bool move(const Pose& pose, float view_range_m);
  RequestId set_token(std::string token);
  void feed(std::string_view bytes);

 private:
  std::optional<proto::Closing> poll_relay(std::int64_t now_us);
  std::optional<proto::Closing> poll_socket(std::int64_t now_us);
  void send_pose();
  proto::Closing drop(const std::string& detail, std::int64_t now_us);
  bool is_silent() const { return silent_for_s_ > options_.silence_s; }

  Listener& listener_;
  ConnectionOptions options_;
  std::optional<Socket> socket_;
  std::optional<Client> client_;
  std::string fed_;
  Pose pose_;
  // 0 until the first move.
  float view_range_m_ = 0;
  bool pose_due_ = false;

  bool dialled_ = false;
  std::optional<proto::CloseReason> closed_for_;
  double silent_for_s_ = 0;
  std::optional<std::int64_t> polled_at_us_;
  std::int64_t send_at_us_ = INT64_MIN;
  std::int64_t dial_at_us_ = INT64_MIN;
  std::int64_t retry_us_;
  std::minstd_rand random_{std::random_device()()};
};

}  // namespace townsfolk::client
