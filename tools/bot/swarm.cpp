#include "tools/bot/swarm.h"

#include <fmt/core.h>

#include <boost/asio/connect.hpp>
#include <boost/asio/signal_set.hpp>
#include <cmath>
#include <csignal>
#include <deque>
#include <optional>

#include "server/net/transport/socket.h"
#include "server/net/transport/system.h"

namespace townsfolk::bot {
namespace {

namespace asio = net::asio;
using asio::ip::tcp;
using net::ErrorCode;

// The players step in this many groups, in turn, as real players do not all write at once.
constexpr std::size_t kGroups = 10;
constexpr std::chrono::microseconds kTurn{kStepUs / kGroups};
constexpr double kJoinsPerSecond = 250;
constexpr std::int64_t kProgressEveryUs = 5'000'000;
constexpr std::int64_t kWelcomeTimeoutUs = 10'000'000;

class Connection {
 public:
  Connection(asio::io_context& io, std::uint32_t number, const SwarmOptions& options, Tally& tally)
      : socket_(io), tally_(tally), player_(number, options.player, started_at_us_, tally) {
    if (options.tls) tls_.emplace(*options.tls, options.server.host);
  }

  void connect(const tcp::resolver::results_type& endpoints) {
    asio::async_connect(socket_, endpoints, [this](ErrorCode error, const tcp::endpoint&) {
      if (error || socket_.non_blocking(true, error) ||
          socket_.set_option(tcp::no_delay(true), error)) {
        fail(fmt::format("cannot connect: {}", error.message()));
        return;
      }
      open_ = true;
      step();
      read();
    });
  }

  void step() {
    const std::int64_t now_us = net::now_us();
    if (!player_.client().welcome() && now_us - started_at_us_ > kWelcomeTimeoutUs) {
      fail("no answer came to the handshake");
    }
    if (!open_) return;
    if (tls_) {
      tls_->write(player_.step(now_us));
    } else {
      unsent_ += player_.step(now_us);
    }
    flush();
  }

  void finish() {
    if (!player_.client().welcome()) fail("no answer came to the handshake");
    const std::uint32_t players = player_.players_in_view();
    tally_.players_in_view_min = std::min(players, tally_.players_in_view_min.value_or(players));
  }

 private:
  void flush() {
    if (tls_) unsent_ += tls_->take_output();
    if (unsent_.empty()) return;
    unsent_.erase(0, unsent_.size() - net::write_now(socket_, unsent_).size());
  }

  absl::Status receive(std::string_view bytes) {
    if (!tls_) return player_.receive(bytes, net::now_us());
    plain_.clear();
    const absl::Status decrypted = tls_->feed(bytes, plain_);
    flush();
    // The server's Close message is more informative than the disconnect that follows it.
    absl::Status status = player_.receive(plain_, net::now_us());
    status.Update(decrypted);
    return status;
  }

  void read() {
    socket_.async_read_some(asio::buffer(input_), [this](ErrorCode error, std::size_t count) {
      if (error) {
        fail(fmt::format("the connection was lost: {}", error.message()));
      } else if (const absl::Status status = receive({input_.data(), count}); !status.ok()) {
        fail(std::string(status.message()));
      } else {
        if (player_.eager()) step();
        read();
      }
    });
  }

  void fail(const std::string& cause) {
    if (std::exchange(failed_, true)) return;
    open_ = false;
    ++tally_.failures[cause];
    tally_.dropped += player_.client().welcome() ? 1 : 0;
    ErrorCode ignored;
    std::ignore = socket_.close(ignored);
  }

  net::Socket socket_;
  Tally& tally_;
  std::int64_t started_at_us_ = net::now_us();
  bool open_ = false;
  bool failed_ = false;
  std::optional<net::TlsSession> tls_;
  std::string plain_;
  std::string unsent_;
  Player player_;
  std::array<char, 8192> input_{};
};

class Swarm {
 public:
  explicit Swarm(const SwarmOptions& options) : options_(options) {}

  absl::StatusOr<Tally> run() {
    ErrorCode error;
    endpoints_ = tcp::resolver(io_).resolve(options_.server.host,
                                            std::to_string(options_.server.port), error);
    if (error) {
      return absl::UnavailableError(
          fmt::format("cannot find the host '{}': {}", options_.server.host, error.message()));
    }
    asio::signal_set signals(io_, SIGINT, SIGTERM);
    signals.async_wait([this](ErrorCode, int) { io_.stop(); });
    take_turn();
    net::run_in_batches(io_, [this] {
      was_idle_ = true;
      return std::ssize(connections_);
    });
    for (Connection& connection : connections_) connection.finish();
    return tally_;
  }

 private:
  void take_turn() {
    const std::int64_t elapsed_us = net::now_us() - started_at_us_;
    const double elapsed_s = static_cast<double>(elapsed_us) / 1e6;
    if (elapsed_s >= options_.duration_s || failure_count() == options_.clients) {
      if (const std::size_t unstarted = options_.clients - connections_.size(); unstarted > 0) {
        tally_.failures["the run ended before the bot had time to connect: run for longer"] =
            static_cast<std::uint32_t>(unstarted);
      }
      io_.stop();
      return;
    }
    connect_more(elapsed_s);
    for (std::size_t index = turn_++ % kGroups; index < connections_.size(); index += kGroups) {
      connections_[index].step();
    }
    if (elapsed_us >= next_progress_us_ && options_.progress) {
      next_progress_us_ = elapsed_us + kProgressEveryUs;
      options_.progress(elapsed_s, tally_);
    }
    timer_.expires_at(std::max(timer_.expiry() + kTurn, std::chrono::steady_clock::now()));
    timer_.async_wait([this](ErrorCode) { take_turn(); });
  }

  // All players connect within the first quarter of the run, however short it is. But if this
  // thread had no idle time since the last turn, more handshakes would keep it from reading the
  // other players' frames, and the server would drop them. So it then slows the joining down.
  void connect_more(double elapsed_s) {
    const double rate = std::max(kJoinsPerSecond, 4 * options_.clients / options_.duration_s);
    const double pace = std::exchange(was_idle_, false) ? 2 : 0.2;
    const double most = std::ceil(pace * rate * std::chrono::duration<double>(kTurn).count());
    const auto due = static_cast<std::size_t>(std::min<double>(
        {1.0 * options_.clients, 1 + rate * elapsed_s, most + std::ssize(connections_)}));
    while (connections_.size() < due) {
      const auto number = static_cast<std::uint32_t>(connections_.size());
      connections_.emplace_back(io_, number, options_, tally_).connect(endpoints_);
    }
  }

  std::uint32_t failure_count() const {
    std::uint32_t count = 0;
    for (const auto& [cause, failures] : tally_.failures) count += failures;
    return count;
  }

  const SwarmOptions& options_;
  Tally tally_;
  asio::io_context io_{1};
  asio::steady_timer timer_{io_, std::chrono::steady_clock::now()};
  tcp::resolver::results_type endpoints_;
  std::deque<Connection> connections_;
  std::int64_t started_at_us_ = net::now_us();
  std::int64_t next_progress_us_ = kProgressEveryUs;
  std::size_t turn_ = 0;
  // Whether the event loop has run out of work since the last turn.
  bool was_idle_ = true;
};

}  // namespace

absl::StatusOr<Tally> run_swarm(const SwarmOptions& options) {
  if (const std::uint64_t room = net::raise_socket_limit(); options.clients > room) {
    return absl::ResourceExhaustedError(fmt::format(
        "this process may open only {} sockets: ask for fewer clients, or raise `ulimit -Hn`",
        room));
  }
  return Swarm(options).run();
}

}  // namespace townsfolk::bot
