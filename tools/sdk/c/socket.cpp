#include "tools/sdk/c/socket.h"

#include <array>
#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <stdexcept>
#include <utility>

namespace townsfolk::client {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;

// Bounds the time that one poll can take, at a megabyte of input.
constexpr int kHandlersInAPollMax = 64;

}  // namespace

struct Socket::Context {
  Endpoint endpoint;
  std::optional<asio::ssl::context> tls;
  asio::io_context io{1};
};

// One connection attempt. Its handlers keep it alive, so a closed attempt is freed by itself.
class Socket::Attempt : public std::enable_shared_from_this<Attempt> {
 public:
  explicit Attempt(Context& context)
      : endpoint_(context.endpoint), resolver_(context.io), socket_(context.io) {
    if (context.tls) tls_.emplace(socket_, *context.tls);
  }

  void start() {
    ErrorCode is_a_name;
    const asio::ip::address address = asio::ip::make_address(endpoint_.host, is_a_name);
    if (!is_a_name) {
      socket_.async_connect({address, endpoint_.port}, then(&Attempt::secure));
      return;
    }
    if (tls_) SSL_set_tlsext_host_name(tls_->native_handle(), endpoint_.host.c_str());
    resolver_.async_resolve(
        endpoint_.host, std::to_string(endpoint_.port),
        [self = shared_from_this()](ErrorCode error, const tcp::resolver::results_type& found) {
          if (self->goes_on(error)) {
            asio::async_connect(self->socket_, found, self->then(&Attempt::secure));
          }
        });
  }

  void hang_up() {
    progress_.ending = "hung up";
    resolver_.cancel();
    ErrorCode ignored;
    std::ignore = socket_.close(ignored);
  }

  void write(std::string_view bytes) {
    queued_ += bytes;
    if (!writing_) write_more();
  }

  Progress take_progress() {
    return {progress_.open, std::exchange(progress_.received, {}), progress_.ending};
  }

 private:
  // A handler that takes the next step, unless the last one failed.
  struct Then {
    std::shared_ptr<Attempt> call;
    void (Attempt::*step)();

    void operator()(ErrorCode error, const tcp::endpoint& /*reached*/ = {}) const {
      if (call->goes_on(error)) ((*call).*step)();
    }
  };

  Then then(void (Attempt::*step)()) { return {shared_from_this(), step}; }

  bool goes_on(ErrorCode error) {
    if (error && !progress_.ending) {
      const bool closed = error == asio::error::eof || error == asio::ssl::error::stream_truncated;
      std::string cause = closed ? "it hung up" : error.message();
      const long verdict = tls_ ? SSL_get_verify_result(tls_->native_handle()) : X509_V_OK;
      if (verdict != X509_V_OK) {
        cause =
            std::string("its certificate is refused: ") + X509_verify_cert_error_string(verdict);
      }
      progress_.ending = endpoint_.host + ":" + std::to_string(endpoint_.port) + ": " + cause;
    }
    return !progress_.ending;
  }

  void secure() {
    ErrorCode ignored;
    std::ignore = socket_.set_option(tcp::no_delay(true), ignored);
    if (!tls_) {
      read();
      return;
    }
    // This checks an address as an address, and anything else as a name.
    if (SSL_set1_host(tls_->native_handle(), endpoint_.host.c_str()) != 1) {
      goes_on(asio::error::host_not_found);
      return;
    }
    tls_->async_handshake(asio::ssl::stream_base::client, then(&Attempt::read));
  }

  void read() {
    progress_.open = true;
    const auto done = [self = shared_from_this()](ErrorCode error, std::size_t count) {
      self->progress_.received.append(self->input_.data(), count);
      if (self->goes_on(error)) self->read();
    };
    if (tls_) {
      tls_->async_read_some(asio::buffer(input_), done);
    } else {
      socket_.async_read_some(asio::buffer(input_), done);
    }
  }

  void write_more() {
    output_ += std::exchange(queued_, {});
    writing_ = !output_.empty();
    if (!writing_) return;
    const auto done = [self = shared_from_this()](ErrorCode error, std::size_t count) {
      self->output_.erase(0, count);
      // The reader reports the failure, after any Close message that explains it.
      if (!error) self->write_more();
    };
    if (tls_) {
      tls_->async_write_some(asio::buffer(output_), done);
    } else {
      socket_.async_write_some(asio::buffer(output_), done);
    }
  }

  const Endpoint& endpoint_;
  tcp::resolver resolver_;
  tcp::socket socket_;
  std::optional<asio::ssl::stream<tcp::socket&>> tls_;
  Progress progress_;
  std::array<char, 16'384> input_{};
  // The bytes being written must not move, so later bytes wait in another buffer.
  std::string output_;
  std::string queued_;
  bool writing_ = false;
};

Socket::Socket(Endpoint endpoint) : context_(std::make_unique<Context>()) {
  context_->endpoint = std::move(endpoint);
  if (!context_->endpoint.tls) return;
  asio::ssl::context& tls = context_->tls.emplace(asio::ssl::context::tls_client);
  SSL_CTX_set_min_proto_version(tls.native_handle(), TLS1_2_VERSION);
  tls.set_verify_mode(asio::ssl::verify_peer);
  const std::string& trusted = context_->endpoint.tls_ca;
  ErrorCode error;
  std::ignore = trusted.empty() ? tls.set_default_verify_paths(error)
                                : tls.add_certificate_authority(asio::buffer(trusted), error);
  if (error) {
    throw std::invalid_argument(
        "tls_ca holds no certificate: give the text of a PEM file, and not its name");
  }
}

Socket::~Socket() { hang_up(); }

void Socket::dial() {
  hang_up();
  attempt_ = std::make_shared<Attempt>(*context_);
  attempt_->start();
}

void Socket::hang_up() {
  if (attempt_) std::exchange(attempt_, nullptr)->hang_up();
}

void Socket::write(std::string_view bytes) { attempt_->write(bytes); }

Socket::Progress Socket::poll() {
  context_->io.restart();
  for (int count = 0; count < kHandlersInAPollMax && context_->io.poll_one() != 0;) ++count;
  return attempt_ ? attempt_->take_progress() : Progress();
}

}  // namespace townsfolk::client
