#include "server/net/web_socket_link.h"

#include <array>
#include <boost/beast/websocket/stream.hpp>
#include <optional>

#include "server/net/system.h"
#include "server/stream/stream.h"

namespace townsfolk::net {
namespace {

namespace websocket = boost::beast::websocket;

// Under 64 KB, with room for the longest message and its length.
constexpr std::size_t kWebSocketMessageBytesMax = proto::kServerMessageBytesMax + 8;

// Carries the same bytes as a TcpLink, in binary messages.
class WebSocketLink final : public stream::Link,
                            public std::enable_shared_from_this<WebSocketLink> {
 public:
  WebSocketLink(Socket socket, stream::Stream& stream, std::shared_ptr<void> token)
      : socket_(std::move(socket)),
        linger_(socket_.get_executor()),
        stream_(stream),
        token_(std::move(token)) {}

  void start(const HttpRequest& upgrade, bool trusted) {
    ErrorCode ignored;
    std::ignore = socket_.next_layer().set_option(asio::ip::tcp::no_delay(true), ignored);
    socket_.binary(true);
    socket_.auto_fragment(false);
    socket_.async_accept(upgrade, [self = shared_from_this(), trusted](ErrorCode error) {
      if (error) return;
      self->client_ = self->stream_.connect(*self, trusted);
      self->read();
    });
  }

  bool send(std::string_view bytes) override {
    if (queued_.size() > kQueuedBytesMax) return false;
    queued_ += bytes;
    write();
    return true;
  }

  void close() override {
    client_.reset();
    closing_ = true;
    write();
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
    if (error) {
      if (client_) stream_.disconnect(*client_);
      hang_up();
      return;
    }
    if (client_) stream_.receive(*client_, {input_.data(), count}, now_us());
    read();
  }

  // A write that fails leaves the link busy for good: its reader learns of the failure.
  void write() {
    if (busy_ || (queued_.empty() && !closing_)) return;
    busy_ = true;
    if (queued_.empty()) {
      socket_.async_close(websocket::close_code::normal, [self = shared_from_this()](ErrorCode) {});
      return;
    }
    writing_ = queued_.substr(0, kWebSocketMessageBytesMax);
    queued_.erase(0, writing_.size());
    socket_.async_write(asio::buffer(writing_),
                        [self = shared_from_this()](ErrorCode error, std::size_t) {
                          self->busy_ = error.failed();
                          self->write();
                        });
  }

  void hang_up() {
    ErrorCode ignored;
    std::ignore = socket_.next_layer().close(ignored);
    linger_.cancel();
  }

  websocket::stream<Socket, /*deflateSupported=*/false> socket_;
  std::string queued_;
  std::string writing_;
  bool busy_ = false;
  bool closing_ = false;
  // Set while the stream knows this link.
  std::optional<stream::ClientId> client_;
  asio::steady_timer linger_;
  stream::Stream& stream_;
  std::shared_ptr<void> token_;
  std::array<char, 2048> input_{};
};

}  // namespace

void serve_web_socket(Socket socket, const HttpRequest& upgrade, stream::Stream& stream,
                      bool trusted, std::shared_ptr<void> token) {
  std::make_shared<WebSocketLink>(std::move(socket), stream, std::move(token))
      ->start(upgrade, trusted);
}

}  // namespace townsfolk::net
