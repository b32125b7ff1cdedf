#include "server/net/game/tcp_link.h"

#include <string>

#include "server/stream/replies.h"

namespace townsfolk::net {
namespace {

class TcpLink final : public GameLink {
 public:
  using GameLink::GameLink;

 private:
  void read() override {
    connection().read([this, self = shared_from_this()](std::string_view bytes) {
      bytes.empty() ? end() : take(bytes);
    });
  }
  void write(std::string_view bytes) override { connection().write(bytes); }
};

void reject(Connection& connection, const proto::Closing& closing) {
  std::string message;
  stream::append_close(closing, message);
  connection.write(message);
  connection.close();
}

}  // namespace

void serve_game_client(const ConnectionPointer& connection, stream::Stream* stream) {
  const Arrival& arrival = connection->arrival();
  if (arrival.lacks_tls) {
    connection->note_refusal(Refusal::kTlsMissing, "it came to the game port without TLS");
    reject(*connection, {proto::CloseReason::kNotAllowed, "this server needs TLS: turn it on"});
  } else if (arrival.pass.verdict == AddressLimiter::Verdict::kTooMany) {
    reject(*connection, {proto::CloseReason::kTooManyConnections,
                         "this address has too many connections open: close one"});
  } else if (stream == nullptr) {
    reject(*connection, {proto::CloseReason::kServerStopping, "the server is stopping"});
  } else {
    std::make_shared<TcpLink>(connection, *stream)->join(arrival.own_user);
  }
}

}  // namespace townsfolk::net
