#include "server/net/network.h"

#include <fmt/core.h>

#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <csignal>

#include "server/net/http.h"
#include "server/net/tcp_link.h"

namespace townsfolk::net {
namespace {

using asio::ip::tcp;

constexpr long kHttpConnectionsMax = 64;
constexpr std::chrono::milliseconds kRetry{20};
constexpr int kShutDownRetries = 50;

std::string_view remedy_for(ErrorCode error) {
  if (error == asio::error::address_in_use) {
    return "stop the program that has the port, or choose another (port 0 takes any free one)";
  }
  if (error == asio::error::access_denied) return "choose a port from 1024 up";
  return "give an address of this machine, such as 127.0.0.1, or 0.0.0.0 for all of them";
}

}  // namespace

// A listening socket, and a count of the connections that came from it.
class Listener {
 public:
  using Serve = std::function<void(Socket, std::shared_ptr<void>)>;

  explicit Listener(asio::io_context& io) : io_(io), acceptor_(io), retry_(io) {}

  absl::StatusOr<Address> listen(const Address& address) {
    ErrorCode error;
    const tcp::endpoint endpoint = resolve(address, error);
    if (error || acceptor_.open(endpoint.protocol(), error) ||
        acceptor_.set_option(tcp::acceptor::reuse_address(true), error) ||
        acceptor_.bind(endpoint, error) ||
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
  std::weak_ptr<void> token() const { return token_; }
  long connections() const { return token_.use_count() - 1; }

 private:
  // Of a name's addresses, IPv4 is the one that every client tries.
  tcp::endpoint resolve(const Address& address, ErrorCode& error) {
    const auto found = tcp::resolver(io_).resolve(address.host, std::to_string(address.port),
                                                  tcp::resolver::numeric_service, error);
    for (const auto& entry : found) {
      if (entry.endpoint().address().is_v4()) return entry.endpoint();
    }
    return found.empty() ? tcp::endpoint() : found.begin()->endpoint();
  }

  void accept_next() {
    acceptor_.async_accept(io_, [this](ErrorCode error, Socket socket) {
      if (!acceptor_.is_open()) return;
      if (error) {
        // Out of descriptors, most likely. Trying again at once would spin.
        retry_.expires_after(kRetry);
        retry_.async_wait([this](ErrorCode) { accept_next(); });
        return;
      }
      serve_(std::move(socket), token_);
      accept_next();
    });
  }

  asio::io_context& io_;
  tcp::acceptor acceptor_;
  asio::steady_timer retry_;
  Serve serve_;
  std::shared_ptr<void> token_ = std::make_shared<char>();
};

struct Network::State {
  void stop_when_quiet(int retries) {
    if (games.connections() == 0 || retries == 0) {
      io.stop();
      return;
    }
    timer.expires_after(kRetry);
    timer.async_wait([this, retries](ErrorCode) { stop_when_quiet(retries - 1); });
  }

  HttpSite site;
  asio::io_context io{1};
  asio::signal_set signals{io};
  asio::steady_timer timer{io};
  Listener games{io};
  Listener http{io};
};

Network::Network() : state_(std::make_unique<State>()) {}
Network::~Network() = default;

absl::StatusOr<Address> Network::listen_for_games(const Address& address) {
  return state_->games.listen(address);
}

absl::StatusOr<Address> Network::listen_for_http(const Address& address, HttpHandler handler) {
  absl::StatusOr<Address> bound = state_->http.listen(address);
  if (!bound.ok()) return bound;
  state_->site.handler = std::move(handler);
  state_->http.accept([state = state_.get()](Socket socket, std::shared_ptr<void> token) {
    if (state->http.connections() > kHttpConnectionsMax) return;
    serve_http_client(std::move(socket), state->site, std::move(token));
  });
  return bound;
}

void Network::admit_games(stream::Stream& stream, std::vector<std::string> allowed_origins) {
  state_->site.stream = &stream;
  state_->site.allowed_origins = std::move(allowed_origins);
  state_->site.game_token = state_->games.token();
  state_->games.accept([&stream](Socket socket, std::shared_ptr<void> token) {
    serve_game_client(std::move(socket), stream, std::move(token));
  });
}

void Network::on_stop_signal(std::function<void()> handler) {
  state_->signals.add(SIGTERM);
  state_->signals.add(SIGINT);
  state_->signals.async_wait([stop = std::move(handler)](ErrorCode error, int) {
    if (!error) stop();
  });
}

void Network::run() { state_->io.run(); }

void Network::post(std::function<void()> work) { asio::post(state_->io, std::move(work)); }

void Network::shut_down() {
  state_->games.close();
  if (stream::Stream* stream = std::exchange(state_->site.stream, nullptr)) stream->close_all();
  state_->stop_when_quiet(kShutDownRetries);
}

}  // namespace townsfolk::net
