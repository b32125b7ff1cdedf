#pragma once

#include <absl/status/statusor.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include "server/cluster/transport/nats_options.h"

namespace townsfolk::cluster {

// The most that we put in one message. NATS allows 1 MiB, including the headers.
inline constexpr std::size_t kMessageBytesMax = 900'000;

// One connection, which reconnects by itself. Any thread may use it. Messages that are published
// while it is down are dropped, because every reader can repair a gap and none wants old updates.
//
// The library reconnects with the certificates that it read at the start. So while the connection
// is down, this class also opens a new one from the current files, and moves its subscriptions to
// that.
class Nats {
 public:
  // After a subscription is destroyed, its handler is not running and is not called again. It must
  // not outlive this object.
  using Subscription = std::shared_ptr<void>;
  // All handlers run on one thread, in the order in which their messages came.
  using Handler = std::function<void(std::string_view)>;
  // Called on a thread of this object, with a denied permission or the cause of a failed reconnect.
  using Warn = std::function<void(const std::string&)>;

  // Only the error kUnavailable is worth another attempt.
  static absl::StatusOr<std::unique_ptr<Nats>> connect(const NatsOptions& options, Warn warn);
  Nats(const Nats&) = delete;
  Nats& operator=(const Nats&) = delete;

  void publish(const std::string& subject, std::string_view bytes);
  Subscription subscribe(const std::string& subject, Handler handler);

  bool is_connected() const;
  // Whether NATS has closed the connection and also refuses the current credentials, so that no
  // reconnection is possible.
  bool is_closed() const { return closed_; }
  std::uint64_t reconnects() const;
  std::uint64_t published_bytes() const { return published_bytes_; }
  // The current natsConnection, for calls to JetStream.
  std::shared_ptr<void> handle() const;

 private:
  struct Listener;

  Nats(std::shared_ptr<void> connection, NatsOptions options, Warn warn);
  void supervise(const std::stop_token& stop);
  void report_denied_permission();
  void redial();

  const NatsOptions options_;
  const Warn warn_;
  std::atomic<std::uint64_t> published_bytes_ = 0;
  std::atomic<bool> closed_ = false;

  mutable std::mutex connection_mutex_;
  std::shared_ptr<void> connection_;
  std::uint64_t earlier_reconnects_ = 0;

  std::mutex listeners_mutex_;
  std::list<std::shared_ptr<Listener>> listeners_;

  // The last warnings, which are not repeated. Only the supervisor's thread uses them.
  std::string denial_;
  std::string dial_failure_;
  std::jthread supervisor_;
};

}  // namespace townsfolk::cluster
