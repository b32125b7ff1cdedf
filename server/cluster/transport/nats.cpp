#include "server/cluster/transport/nats.h"

#include <fmt/core.h>
#include <nats/nats.h>

#include <chrono>
#include <utility>

#include "server/cluster/transport/nats_dial.h"

namespace townsfolk::cluster {
namespace {

constexpr std::chrono::milliseconds kSuperviseEvery{100};
constexpr int kTurnsBetweenDials = 20;
constexpr int kTurnsBetweenDenials = 10;

std::uint64_t reconnects_of(const std::shared_ptr<void>& connection) {
  natsStatistics* statistics = nullptr;
  std::uint64_t count = 0;
  if (natsStatistics_Create(&statistics) == NATS_OK &&
      natsConnection_GetStats(as_connection(connection), statistics) == NATS_OK) {
    natsStatistics_GetCounts(statistics, nullptr, nullptr, nullptr, nullptr, &count);
  }
  natsStatistics_Destroy(statistics);
  return count;
}

}  // namespace

struct Nats::Listener : std::enable_shared_from_this<Listener> {
  static void deliver(natsConnection* /*connection*/, natsSubscription* /*subscription*/,
                      natsMsg* message, void* closure) {
    Listener& listener = *static_cast<Listener*>(closure);
    if (const std::lock_guard lock(listener.mutex); listener.handler) {
      listener.handler(
          {natsMsg_GetData(message), static_cast<std::size_t>(natsMsg_GetDataLength(message))});
    }
    natsMsg_Destroy(message);
  }

  // Subscribing fails only on a closed connection. It is then tried again on the next connection.
  void move_to(const std::shared_ptr<void>& connection) {
    natsSubscription_Destroy(std::exchange(subscription, nullptr));
    if (natsConnection_Subscribe(&subscription, as_connection(connection), subject.c_str(), deliver,
                                 this) != NATS_OK) {
      return;
    }
    // The library may be about to call the listener, so it lives until both sides have released it.
    using Share = std::shared_ptr<Listener>;
    natsSubscription_SetOnCompleteCB(
        subscription, [](void* share) { delete static_cast<Share*>(share); },
        new Share(shared_from_this()));
  }

  std::string subject;
  natsSubscription* subscription = nullptr;
  std::mutex mutex;
  Handler handler;
};

absl::StatusOr<std::unique_ptr<Nats>> Nats::connect(const NatsOptions& options, Warn warn) {
  absl::StatusOr<std::shared_ptr<void>> connection = dial_nats(options);
  if (!connection.ok()) return connection.status();
  return std::unique_ptr<Nats>(new Nats(*std::move(connection), options, std::move(warn)));
}

Nats::Nats(std::shared_ptr<void> connection, NatsOptions options, Warn warn)
    : options_(std::move(options)),
      warn_(std::move(warn)),
      connection_(std::move(connection)),
      supervisor_([this](const std::stop_token& stop) { supervise(stop); }) {}

std::shared_ptr<void> Nats::handle() const {
  const std::lock_guard lock(connection_mutex_);
  return connection_;
}

void Nats::publish(const std::string& subject, std::string_view bytes) {
  if (is_connected() && natsConnection_Publish(as_connection(handle()), subject.c_str(),
                                               bytes.data(), bytes.size()) == NATS_OK) {
    published_bytes_ += bytes.size();
  }
}

Nats::Subscription Nats::subscribe(const std::string& subject, Handler handler) {
  const auto listener = std::make_shared<Listener>();
  listener->subject = subject;
  listener->handler = std::move(handler);
  const std::lock_guard lock(listeners_mutex_);
  listener->move_to(handle());
  return {listener.get(),
          [this, entry = listeners_.insert(listeners_.end(), listener)](Listener* ended) {
            {
              const std::lock_guard handler_lock(ended->mutex);
              ended->handler = nullptr;
            }
            const std::lock_guard list_lock(listeners_mutex_);
            natsSubscription_Destroy(ended->subscription);
            listeners_.erase(entry);
          }};
}

bool Nats::is_connected() const {
  return natsConnection_Status(as_connection(handle())) == NATS_CONN_STATUS_CONNECTED;
}

std::uint64_t Nats::reconnects() const {
  std::unique_lock lock(connection_mutex_);
  const std::uint64_t earlier = earlier_reconnects_;
  const std::shared_ptr<void> connection = connection_;
  lock.unlock();
  return earlier + reconnects_of(connection);
}

// The functions below run on the supervisor's thread.

void Nats::supervise(const std::stop_token& stop) {
  int turns_down = 0;
  for (std::uint64_t turn = 0; !stop.stop_requested(); ++turn) {
    if (turn % kTurnsBetweenDenials == 0) report_denied_permission();
    if (is_connected()) {
      turns_down = 0;
      dial_failure_.clear();
    } else if (++turns_down == kTurnsBetweenDials) {
      turns_down = 0;
      redial();
    }
    std::this_thread::sleep_for(kSuperviseEvery);
  }
}

// NATS keeps the connection open after it denies a subject, and the call that used it succeeds.
void Nats::report_denied_permission() {
  const std::shared_ptr<void> connection = handle();
  const char* text = nullptr;
  if (natsConnection_GetLastError(as_connection(connection), &text) != NATS_NOT_PERMITTED) return;
  if (denial_ == text) return;
  denial_ = text;
  warn_(
      fmt::format("NATS denies a permission ({}): let this user publish and subscribe to the "
                  "cluster's name followed by .>, to _INBOX.> and to $JS.API.>",
                  denial_));
}

void Nats::redial() {
  absl::StatusOr<std::shared_ptr<void>> fresh = dial_nats(options_);
  const std::shared_ptr<void> former = handle();
  if (!fresh.ok()) {
    const std::string cause(fresh.status().message());
    if (std::exchange(dial_failure_, cause) != cause) warn_("cannot reconnect: " + cause);
    closed_ =
        absl::IsPermissionDenied(fresh.status()) && natsConnection_IsClosed(as_connection(former));
    return;
  }
  if (is_connected()) return;
  natsConnection_Close(as_connection(former));
  const std::uint64_t reconnects = reconnects_of(former) + 1;
  const std::lock_guard list_lock(listeners_mutex_);
  for (const auto& listener : listeners_) listener->move_to(*fresh);
  const std::lock_guard lock(connection_mutex_);
  connection_ = *std::move(fresh);
  earlier_reconnects_ += reconnects;
}

}  // namespace townsfolk::cluster
