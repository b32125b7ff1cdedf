#include "server/net/tcp_link.h"

#include <array>
#include <optional>

#include "server/net/system.h"

namespace townsfolk::net {
namespace {

constexpr std::size_t kLingerBytesMax = 1'000'000;

class TcpLink final : public stream::Link, public std::enable_shared_from_this<TcpLink> {
 public:
  TcpLink(Socket socket, stream::Stream& stream, std::shared_ptr<void> token)
      : socket_(std::move(socket)),
        linger_(socket_.get_executor()),
        stream_(stream),
        token_(std::move(token)) {}

  void start() {
    ErrorCode error;
    const asio::ip::tcp::endpoint peer = socket_.remote_endpoint(error);
    if (error || socket_.non_blocking(true, error) ||
        socket_.set_option(asio::ip::tcp::no_delay(true), error)) {
      return;
    }
    client_ = stream_.connect(*this, is_loopback(peer.address()));
    read();
  }

  bool send(std::string_view bytes) override {
    if (queued_.size() > kQueuedBytesMax) return false;
    if (!queued_.empty()) {
      queued_ += bytes;
    } else if (queued_ = write_now(socket_, bytes); !queued_.empty()) {
      write_when_ready();
    }
    return true;
  }

  void close() override {
    client_.reset();
    if (queued_.empty()) finish_writing();
    linger_.expires_after(kLinger);
    linger_.async_wait([self = shared_from_this()](ErrorCode) { self->hang_up(); });
  }

 private:
  void read() {
    socket_.async_read_some(asio::buffer(input_),
                            [self = shared_from_this()](ErrorCode error, std::size_t count) {
                              self->on_read(error, count);
                            });
  }

  void on_read(ErrorCode error, std::size_t count) {
    if (client_ && error) {
      stream_.disconnect(*client_);
    } else if (client_) {
      stream_.receive(*client_, {input_.data(), count}, now_us());
    } else {
      lingered_bytes_ += count;
    }
    if (error) {
      hang_up();
    } else if (lingered_bytes_ < kLingerBytesMax) {
      read();
    }
  }

  void write_when_ready() {
    socket_.async_wait(Socket::wait_write, [self = shared_from_this()](ErrorCode error) {
      if (!error) self->write_queued();
    });
  }

  void write_queued() {
    queued_.erase(0, queued_.size() - write_now(socket_, queued_).size());
    if (!queued_.empty()) {
      write_when_ready();
      return;
    }
    queued_.shrink_to_fit();
    if (!client_) finish_writing();
  }

  // These two fail only on a socket that has already failed.
  void finish_writing() {
    ErrorCode ignored;
    std::ignore = socket_.shutdown(Socket::shutdown_send, ignored);
  }
  void hang_up() {
    ErrorCode ignored;
    std::ignore = socket_.close(ignored);
    linger_.cancel();
  }

  Socket socket_;
  std::string queued_;
  // Set while the stream knows this link.
  std::optional<stream::ClientId> client_;
  asio::steady_timer linger_;
  std::size_t lingered_bytes_ = 0;
  stream::Stream& stream_;
  std::shared_ptr<void> token_;
  std::array<char, 2048> input_{};
};

}  // namespace

void serve_game_client(Socket socket, stream::Stream& stream, std::shared_ptr<void> token) {
  std::make_shared<TcpLink>(std::move(socket), stream, std::move(token))->start();
}

}  // namespace townsfolk::net
