#include "server/net/transport/connection.h"

#include <array>
#include <atomic>
#include <boost/asio/post.hpp>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "aoi/prefetch.h"
#include "server/net/transport/socket.h"
#include "server/net/transport/system.h"

namespace townsfolk::net {
namespace {

constexpr std::chrono::seconds kTlsHandshakeTimeout{5};
// The stream's window keeps frames well below this limit. It bounds replies and samples.
constexpr std::size_t kQueuedBytesMax = 8'000'000;
// The input buffer's initial size, which fits a player's messages. A director's make it grow.
constexpr std::size_t kInputBytesMin = 2'048;
constexpr std::size_t kInputBytesMax = 65'536;
// Closing a socket that has unread bytes resets it, and the peer may then lose the reason for the
// close. So a closed connection goes on reading for a while.
constexpr std::chrono::seconds kLinger{2};
constexpr std::size_t kLingerBytesMax = 1'000'000;

class SocketConnection final : public Connection,
                               public std::enable_shared_from_this<SocketConnection> {
 public:
  SocketConnection(Socket socket, Arrival arrival, Refusals& refusals)
      : Connection(std::move(arrival), refusals),
        socket_(std::move(socket)),
        deadline_(socket_.get_executor()) {}

  void start_handshake(TlsServer& server, std::function<void(ConnectionPointer)> serve) {
    tls_ = std::make_unique<TlsSession>(*server.context);
    hang_up_after(kTlsHandshakeTimeout);
    in_handshake_ = true;
    continue_handshake({&server, std::move(serve)}, true);
  }

  void read(OnBytes on_bytes) override {
    if (closing_) return;
    if (!unread_.empty() || tls_ended_) {
      asio::post(io(), [self = shared_from_this(), take = std::move(on_bytes)] {
        if (!self->closing_) take(std::exchange(self->unread_, {}));
      });
      return;
    }
    receive([this, take = std::move(on_bytes)](std::string_view bytes) mutable {
      if (!tls_ || bytes.empty()) {
        take(bytes);
        return;
      }
      tls_ended_ = !decrypt(bytes).ok();
      if (unread_.empty()) {
        read(std::move(take));
      } else {
        take(std::exchange(unread_, {}));
      }
    });
  }

  void write(std::string_view bytes) override {
    if (closing_) return;
    if (tls_) {
      tls_->write(bytes);
      transmit(tls_->take_output());
    } else {
      transmit(bytes);
    }
  }

  bool is_backed_up() const override { return queued_.size() - queue_start_ > kQueuedBytesMax; }

  void when_written(std::function<void()> then) override {
    if (queued_.empty()) {
      asio::post(io(), std::move(then));
      return;
    }
    when_writable([this, next = std::move(then)] { when_written(next); });
  }

  void hang_up_after(std::chrono::seconds wait) override {
    if (!socket_.is_open()) return;
    deadline_.expires_after(wait);
    deadline_.async_wait([self = shared_from_this()](ErrorCode error) {
      // A wait that had already ended is not cancelled when the deadline is moved.
      if (!error && self->deadline_.expiry() <= std::chrono::steady_clock::now()) self->time_out();
    });
  }
  void keep_open() override { deadline_.expires_at(asio::steady_timer::time_point::max()); }

  void close() override {
    if (std::exchange(closing_, true)) return;
    if (tls_) {
      tls_->close();
      transmit(tls_->take_output());
    }
    if (queued_.empty()) finish_writing();
    hang_up_after(kLinger);
    if (!receiving_) linger();
  }

  void hang_up() override {
    ErrorCode ignored;
    std::ignore = socket_.close(ignored);
    keep_open();
  }

  asio::io_context& io() override { return socket_.get_executor().context(); }

 private:
  struct Handshake {
    TlsServer* server;
    std::function<void(ConnectionPointer)> serve;
  };

  void continue_handshake(Handshake handshake, bool first) {
    receive([this, handshake = std::move(handshake), first](std::string_view bytes) {
      if (bytes.empty()) {
        in_handshake_ = false;
      } else if (first && !starts_like_tls(bytes)) {
        tls_.reset();
        arrival().lacks_tls = true;
        unread_ = bytes;
        end_handshake(handshake);
      } else {
        TlsServer& server = *handshake.server;
        feed_on(first ? server.first_steps : server.later_steps, handshake, bytes);
      }
    });
  }

  // Until the result is posted back, only the deadline can touch this connection, and it uses
  // neither the TLS session nor the buffers. The pointer moves along with the work, so that the
  // connection is destroyed on the network thread.
  void feed_on(asio::thread_pool& threads, Handshake handshake, std::string_view bytes) {
    asio::post(threads, [self = shared_from_this(), &network = io(),
                         handshake = std::move(handshake), bytes]() mutable {
      absl::Status status;
      if (!self->timed_out_) status = self->tls_->feed(bytes, self->decrypted_);
      asio::post(network, [self = std::move(self), handshake = std::move(handshake), status] {
        if (!self->timed_out_) self->after_handshake_step(handshake, status);
      });
    });
  }

  void after_handshake_step(const Handshake& handshake, const absl::Status& status) {
    transmit(tls_->take_output());
    unread_ = decrypted_;
    tls_ended_ = !status.ok();
    if (tls_ended_ && unread_.empty()) {
      in_handshake_ = false;
      if (!absl::IsCancelled(status)) {
        note_refusal(Refusal::kTlsFailed, std::string(status.message()));
      }
      close();
    } else if (tls_ended_ || tls_->established()) {
      end_handshake(handshake);
    } else {
      continue_handshake(handshake, false);
    }
  }

  void end_handshake(const Handshake& handshake) {
    in_handshake_ = false;
    keep_open();
    handshake.serve(shared_from_this());
  }

  absl::Status decrypt(std::string_view bytes) {
    decrypted_.clear();
    absl::Status status = tls_->feed(bytes, decrypted_);
    transmit(tls_->take_output());
    unread_ = decrypted_;
    return status;
  }

  template <typename Take>
  void receive(Take on_bytes) {
    if (std::exchange(input_filled_, false) && input_.size() < kInputBytesMax) {
      input_.resize(input_.size() * 2);
    }
    receiving_ = true;
    socket_.async_read_some(asio::buffer(input_),
                            [self = shared_from_this(), take = std::move(on_bytes)](
                                ErrorCode error, std::size_t count) mutable {
                              self->receiving_ = false;
                              self->input_filled_ = count == self->input_.size();
                              if (error) self->hang_up();
                              if (!self->closing_) {
                                take(std::string_view(self->input_.data(), count));
                              } else if (!error) {
                                self->lingered_bytes_ += count;
                                self->linger();
                              }
                            });
  }

  void linger() {
    if (lingered_bytes_ >= kLingerBytesMax) return;
    // This does not read into input_, which the caller of close() may still be using.
    static thread_local std::array<char, 16'384> discarded;
    socket_.async_read_some(asio::buffer(discarded),
                            [self = shared_from_this()](ErrorCode error, std::size_t count) {
                              self->lingered_bytes_ += count;
                              error ? self->hang_up() : self->linger();
                            });
  }

  void time_out() {
    if (in_handshake_) note_refusal(Refusal::kTlsTimeout, "the TLS handshake took over 5 s");
    timed_out_ = true;
    hang_up();
  }

  void transmit(std::string_view bytes) {
    if (bytes.empty()) return;
    if (!queued_.empty()) {
      queued_ += bytes;
    } else if (queued_ = write_now(socket_, bytes); !queued_.empty()) {
      when_writable([this] { write_queued(); });
    }
  }

  void when_writable(std::function<void()> then) {
    socket_.async_wait(Socket::wait_write,
                       [self = shared_from_this(), next = std::move(then)](ErrorCode error) {
                         if (!error) next();
                       });
  }

  void write_queued() {
    const std::string_view rest =
        write_now(socket_, std::string_view(queued_).substr(queue_start_));
    queue_start_ = queued_.size() - rest.size();
    // Moving the rest only once half has gone keeps the cost linear.
    if (queue_start_ * 2 >= queued_.size()) queued_.erase(0, std::exchange(queue_start_, 0));
    if (!queued_.empty()) {
      when_writable([this] { write_queued(); });
      return;
    }
    queued_.shrink_to_fit();
    if (closing_) finish_writing();
  }

  void finish_writing() {
    ErrorCode ignored;
    std::ignore = socket_.shutdown(Socket::shutdown_send, ignored);
  }

  Socket socket_;
  std::unique_ptr<TlsSession> tls_;
  std::string queued_;
  std::size_t queue_start_ = 0;
  bool closing_ = false;
  bool receiving_ = false;
  bool input_filled_ = false;
  bool in_handshake_ = false;
  bool tls_ended_ = false;
  std::atomic<bool> timed_out_ = false;
  std::vector<char> input_ = std::vector<char>(kInputBytesMin);
  std::string decrypted_;
  // Points into input_ or decrypted_.
  std::string_view unread_;
  asio::steady_timer deadline_;
  std::size_t lingered_bytes_ = 0;
};

}  // namespace

void Connection::prefetch(const Connection* connection) {
  for (std::size_t at = 0; at < sizeof(SocketConnection); at += 64) {
    aoi::prefetch(reinterpret_cast<const char*>(connection) + at);
  }
}

bool Connection::address_allows(std::int64_t messages) {
  if (!arrival_.pass.messages || arrival_.pass.messages->allows(messages, now_us())) return true;
  note_refusal(Refusal::kAddressMessages, "it sends more than `serve --address-messages` allows");
  return false;
}

void open_connection(Socket socket, Arrival arrival, TlsServer* tls, Refusals& refusals,
                     std::function<void(ConnectionPointer)> serve) {
  ErrorCode error;
  if (socket.non_blocking(true, error) || socket.set_option(asio::ip::tcp::no_delay(true), error)) {
    return;
  }
  const auto connection =
      std::make_shared<SocketConnection>(std::move(socket), std::move(arrival), refusals);
  if (tls != nullptr) {
    connection->start_handshake(*tls, std::move(serve));
  } else {
    serve(connection);
  }
}

}  // namespace townsfolk::net
