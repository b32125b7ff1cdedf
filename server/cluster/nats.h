#pragma once

#include <absl/status/statusor.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "server/cluster/nats_options.h"

namespace townsfolk::cluster {

// What we put in one message. NATS takes 1 MiB, with its headers.
inline constexpr std::size_t kMessageBytesMax = 900'000;

// One connection, which mends itself. Any thread may use it. What is published while it is down is
// dropped, since every reader can mend a gap and none wants old news.
class Nats {
 public:
  // Once it is destroyed, its handler is not running and is not called again.
  using Subscription = std::shared_ptr<void>;
  // All handlers run on one thread, in the order in which their messages came.
  using Handler = std::function<void(std::string_view)>;

  // kUnavailable is worth trying again, and any other error is not.
  static absl::StatusOr<std::unique_ptr<Nats>> connect(const NatsOptions& options);
  Nats(const Nats&) = delete;
  Nats& operator=(const Nats&) = delete;
  ~Nats();

  void publish(const std::string& subject, std::string_view bytes);
  Subscription subscribe(const std::string& subject, Handler handler);

  bool is_connected() const;
  // It has given up, as when its credentials are no longer taken.
  bool is_closed() const;
  std::uint64_t reconnects() const;
  std::uint64_t published_bytes() const { return published_bytes_; }
  // The natsConnection, for Archive.
  void* handle() const { return connection_; }

 private:
  explicit Nats(void* connection) : connection_(connection) {}

  void* connection_;
  std::atomic<std::uint64_t> published_bytes_ = 0;
};

// The library's account of this thread's last failure, which was of that natsStatus.
std::string last_nats_error(int status);

}  // namespace townsfolk::cluster
