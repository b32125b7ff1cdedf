#include "server/net/network.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <csignal>
#include <list>
#include <optional>

#include "server/net/address/peer_user.h"
#include "server/net/game/tcp_link.h"
#include "server/net/transport/socket.h"
#include "server/net/transport/system.h"
#include "server/stream/stream.h"

namespace townsfolk::net {
namespace {

using asio::ip::tcp;

constexpr long kHttpConnectionsMax = 512;
constexpr long kProbeConnectionsMax = 256;
// The extra connections are in their handshake, or being told that the server is full.
constexpr long kGameConnectionsMax = stream::kClientsMax + 2'000;
constexpr long kHttpSocketsKept = 250;
constexpr std::chrono::milliseconds kRetry{20};
constexpr int kAcceptsPerTurn = 32;
constexpr int kShutDownRetries = 50;

std::string_view remedy_for(ErrorCode error) {
  if (error == asio::error::address_in_use) {
    return "stop the program that has the port, or choose another (port 0 takes any free one)";
  }
  if (error == asio::error::access_denied) return "choose a port from 1024 up";
  return "give an address of this machine, such as 127.0.0.1, or 0.0.0.0 for all of them";
}

Peer peer_at(const asio::ip::address& address) {
  const asio::ip::address_v6 wide =
      address.is_v6() ? address.to_v6() : make_address_v6(asio::ip::v4_mapped, address.to_v4());
  return {wide.to_bytes()};
}

}  // namespace

// A listening socket, and a count of the connections that came from it.
class Listener {
 public:
  using Serve = std::function<void(Socket)>;

  explicit Listener(asio::io_context& io) : io_(io), acceptor_(io), retry_(io) {}

  absl::StatusOr<Address> listen(const Address& address) {
    ErrorCode error;
    const tcp::endpoint endpoint(asio::ip::make_address(address.host, error), address.port);
    if (error || acceptor_.open(endpoint.protocol(), error) ||
        acceptor_.set_option(tcp::acceptor::reuse_address(true), error) ||
        acceptor_.non_blocking(true, error) || acceptor_.bind(endpoint, error) ||
        acceptor_.listen(tcp::acceptor::max_listen_connections, error)) {
      return absl::UnavailableError(fmt::format("cannot listen on {}: {}; {}", address.text(),
                                                error.message(), remedy_for(error)));
    }
    return Address{endpoint.address().to_string(), acceptor_.local_endpoint().port()};
  }

  void accept(Serve serve) {
    serve_ = std::move(serve);
    accept_next();
  }
  void close() {
    ErrorCode ignored;
    std::ignore = acceptor_.close(ignored);
  }
  // Each connection holds a copy of this pointer, so its use count is the number of connections.
  std::shared_ptr<void> place() const { return place_; }
  long connections() const { return place_.use_count() - 1; }

 private:
  void accept_next() {
    acceptor_.async_accept(io_, [this](ErrorCode error, Socket socket) {
      if (!acceptor_.is_open()) return;
      if (error) {
        // The process is probably out of file descriptors. An immediate retry would be a busy loop.
        retry_.expires_after(kRetry);
        retry_.async_wait([this](ErrorCode) { accept_next(); });
        return;
      }
      serve_(std::move(socket));
      accept_waiting();
      accept_next();
    });
  }

  // Accepts a batch. On a busy thread, one accept for each turn of the event loop would be only one
  // for each tick.
  void accept_waiting() {
    for (int count = 1; count < kAcceptsPerTurn; ++count) {
      ErrorCode error;
      Socket socket = acceptor_.accept(io_, error);
      if (error) return;
      serve_(std::move(socket));
    }
  }

  asio::io_context& io_;
  tcp::acceptor acceptor_;
  asio::steady_timer retry_;
  Serve serve_;
  std::shared_ptr<void> place_ = std::make_shared<char>();
};

struct Network::State {
  State(const AddressLimits& limits, Refusals& counted) : addresses(limits), refusals(counted) {}

  // Returns nothing for a peer that is over a limit and must be dropped without an answer.
  std::optional<AddressLimiter::Pass> enter(const Peer& peer, bool port_is_full) {
    if (port_is_full) {
      refusals.note(Refusal::kPortFull, peer.text(), "the port has all the connections it holds");
      return std::nullopt;
    }
    AddressLimiter::Pass pass = addresses.enter(peer, now_us());
    if (pass.verdict == AddressLimiter::Verdict::kTooOften) {
      refusals.note(Refusal::kAddressConnects, peer.text(),
                    "it connects more often than `serve --address-connects` allows");
      return std::nullopt;
    }
    if (pass.verdict != AddressLimiter::Verdict::kAdmitted) {
      refusals.note(Refusal::kAddressConnections, peer.text(),
                    "it has all the connections that `serve --address-connections` allows");
    }
    if (pass.verdict == AddressLimiter::Verdict::kFarTooMany) return std::nullopt;
    return pass;
  }

  // Checks the limits first, so that a refused connection costs no handshake.
  void take(Socket socket, const Listener& port, long connections_max,
            std::function<void(ConnectionPointer)> serve) {
    ErrorCode error;
    const Peer peer = peer_at(socket.remote_endpoint(error).address());
    if (error) return;
    if (auto pass = enter(peer, port.connections() >= connections_max)) {
      const bool own_user = peer.is_loopback() && peer_is_own_user(socket.native_handle());
      open_connection(std::move(socket), {peer, *std::move(pass), port.place(), own_user},
                      tls ? &*tls : nullptr, refusals, std::move(serve));
    } else if (&port == &http && probe_place.use_count() <= kProbeConnectionsMax) {
      // An orchestrator's probes often share their address with clients, and it restarts a server
      // that fails them.
      open_connection(std::move(socket),
                      {.peer = peer, .port_place = probe_place, .probe_only = true}, nullptr,
                      refusals, std::move(serve));
    }
  }

  static void repeat(asio::steady_timer& repeater, std::chrono::milliseconds period,
                     const std::function<void()>& work) {
    repeater.expires_after(period);
    repeater.async_wait([&repeater, period, work](ErrorCode) {
      work();
      repeat(repeater, period, work);
    });
  }

  void stop_when_quiet(int retries) {
    if (games.connections() == 0 || retries == 0) {
      io.stop();
      return;
    }
    timer.expires_after(kRetry);
    timer.async_wait([this, retries](ErrorCode) { stop_when_quiet(retries - 1); });
  }

  AddressLimiter addresses;
  Refusals& refusals;
  HttpSite site;
  // Each probe-only connection holds a copy of this pointer, which counts them.
  std::shared_ptr<void> probe_place = std::make_shared<char>();
  asio::io_context io{1};
  asio::signal_set signals{io};
  asio::steady_timer timer{io};
  std::list<asio::steady_timer> repeaters;
  Listener games{io};
  Listener http{io};
  std::size_t handshake_threads = 1;
  // Work that waits for these threads holds connections, so the threads must end before `io` does.
  std::optional<TlsServer> tls;
  std::optional<asio::thread_pool> helpers;
};

Network::Network(const AddressLimits& limits, Refusals& refusals)
    : state_(std::make_unique<State>(limits, refusals)) {}
Network::~Network() = default;

stream::Helpers Network::start_helpers(std::size_t threads) {
  state_->handshake_threads = std::max<std::size_t>(threads / 2, 1);
  if (threads <= 1) return {};
  return {threads - 1, [&pool = state_->helpers.emplace(threads - 1)](std::function<void()> work) {
            asio::post(pool, std::move(work));
          }};
}

void Network::use_tls(TlsContext::Pointer context) {
  if (!context) return;
  if (!state_->tls) state_->tls.emplace(state_->handshake_threads);
  state_->tls->context = std::move(context);
}

absl::StatusOr<Address> Network::listen_for_games(const Address& address) {
  return state_->games.listen(address);
}

absl::StatusOr<Address> Network::listen_for_http(const Address& address, HttpHandler handler) {
  absl::StatusOr<Address> bound = state_->http.listen(address);
  if (!bound.ok()) return bound;
  state_->site.handler = std::move(handler);
  state_->http.accept([state = state_.get()](Socket socket) {
    state->take(std::move(socket), state->http, kHttpConnectionsMax,
                [state](ConnectionPointer connection) {
                  serve_http_client(std::move(connection), state->site);
                });
  });
  return bound;
}

void Network::admit_games(stream::Stream& stream, std::vector<std::string> allowed_origins) {
  state_->site.stream = &stream;
  state_->site.allowed_origins = std::move(allowed_origins);
  state_->site.game_port_place = state_->games.place();
  // Clients that are being turned away must not take the sockets that HTTP needs.
  const auto sockets = static_cast<long>(std::min<std::uint64_t>(raise_socket_limit(), INT32_MAX));
  const long most =
      std::min(kGameConnectionsMax, sockets - std::min(sockets / 20, kHttpSocketsKept));
  state_->games.accept([state = state_.get(), most](Socket socket) {
    state->take(std::move(socket), state->games, most,
                [state](const ConnectionPointer& connection) {
                  serve_game_client(connection, state->site.stream);
                });
  });
}

void Network::on_stop_signal(std::function<void()> handler) {
  for (const int number : {SIGTERM, SIGINT, SIGALRM, SIGPWR, SIGXCPU}) state_->signals.add(number);
  state_->signals.async_wait([stop = std::move(handler)](ErrorCode error, int) {
    if (!error) stop();
  });
}

void Network::repeat(std::chrono::milliseconds period, const std::function<void()>& work) {
  State::repeat(state_->repeaters.emplace_back(state_->io), period, work);
}

void Network::run() {
  run_in_batches(state_->io, [this] { return state_->games.connections(); });
}

void Network::post(std::function<void()> work) { asio::post(state_->io, std::move(work)); }

void Network::shut_down() {
  state_->games.close();
  if (stream::Stream* stream = std::exchange(state_->site.stream, nullptr)) stream->close_all();
  state_->stop_when_quiet(kShutDownRetries);
}

}  // namespace townsfolk::net
