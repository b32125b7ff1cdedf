#include "server/net/game/web_socket_link.h"

#include <array>
#include <boost/beast/websocket/stream.hpp>

#include "proto/protocol.h"
#include "server/net/transport/beast_stream.h"
#include "server/net/transport/system.h"

namespace townsfolk::net {
namespace {

namespace websocket = boost::beast::websocket;

// Under 64 KB, with room for the longest message and its length.
constexpr std::size_t kWebSocketMessageBytesMax = proto::kServerMessageBytesMax + 8;
constexpr std::int64_t kPingsPerSecond = 20;
// A close frame with status 1000. Beast's own close would wait for the peer's frame; here the
// connection lingers instead.
constexpr std::string_view kCloseFrame = "\x88\x02\x03\xE8";

// Carries the same bytes as a TcpLink, in binary messages.
class WebSocketLink final : public GameLink {
 public:
  WebSocketLink(ConnectionPointer accepted, stream::Stream& stream)
      : GameLink(std::move(accepted), stream), socket_(connection()) {}

  void start(const HttpRequest& upgrade, bool local) {
    socket_.binary(true);
    socket_.auto_fragment(false);
    socket_.control_callback([this](auto, auto) { count_ping(); });
    BeastStream::Error error;
    socket_.accept(upgrade, error);
    error ? connection().close() : join(local);
  }

 private:
  void read() override {
    socket_.async_read_some(
        boost::asio::buffer(input_),
        [this, self = shared_from_this()](BeastStream::Error error, std::size_t count) {
          if (!error && count == 0) count_ping();
          error ? end() : take({input_.data(), count});
        });
  }

  // A failure shows in the read.
  void write(std::string_view bytes) override {
    while (!bytes.empty()) {
      const std::string_view message = bytes.substr(0, kWebSocketMessageBytesMax);
      BeastStream::Error ignored;
      socket_.write(boost::asio::buffer(message.data(), message.size()), ignored);
      bytes.remove_prefix(message.size());
    }
  }

  void send_close_frame() override { connection().write(kCloseFrame); }

  // Limits pings and empty messages, which the stream's own message limit never sees.
  void count_ping() {
    if (flooded_ || pings_.allows(1, now_us())) return;
    flooded_ = true;
    connection().note_refusal(Refusal::kPingFlood, "it sent over 20 WebSocket pings a second");
    connection().hang_up();
  }

  websocket::stream<BeastStream, /*deflateSupported=*/false> socket_;
  RateLimit pings_{kPingsPerSecond};
  bool flooded_ = false;
  std::array<char, 4096> input_{};
};

}  // namespace

void serve_web_socket(ConnectionPointer connection, const HttpRequest& upgrade,
                      stream::Stream& stream, bool local) {
  std::make_shared<WebSocketLink>(std::move(connection), stream)->start(upgrade, local);
}

}  // namespace townsfolk::net
