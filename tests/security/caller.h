#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "proto/framing.h"
#include "proto/protocol.h"
#include "server/net/security/tls.h"
#include "tools/bench/processes/loopback.h"
#include "townsfolk/v1/server.pb.h"

namespace townsfolk::test {

struct Way {
  std::uint16_t port = 0;
  bool web_socket = false;
  // The certificate to trust. Empty for no TLS.
  std::string trusted;
  // The caller is 127.0.0.N.
  std::uint8_t source = 1;
  // The origin of the page that opens a WebSocket. Empty for a program.
  std::string origin;
};

// A bare client on a blocking socket, which may also misbehave.
class Caller {
 public:
  explicit Caller(const Way& way);

  // Sends a Hello. Returns "welcome", the name of a close reason, or "dropped".
  std::string hello(std::string_view token = "");
  // Sends pings. Returns "pong", the name of a close reason, or "dropped".
  std::string ping(int count = 1);
  // Returns the name of a close reason, or "dropped".
  std::string wait_for_close();
  // Waits for a message of that kind. Returns `name`, the name of a close reason, or "dropped".
  std::string wait_for(v1::ServerMessage::KindCase kind, const char* name);
  // The whole response, or nothing if the connection was dropped.
  std::string get(std::string_view path, std::string_view headers = "");
  void send_frame(std::uint8_t opcode, std::string_view payload);
  void write(std::string_view bytes);
  // False once the connection has ended.
  bool read_more();

  const v1::ServerMessage& last() const { return last_; }
  // Why TLS failed, if it did.
  const std::string& tls_fault() const { return tls_fault_; }

 private:
  void send(std::string_view messages);
  bool unwrap_more();

  bench::LoopbackSocket socket_;
  std::optional<net::TlsSession> tls_;
  bool web_socket_;
  std::string input_;
  std::string unwrapped_;
  std::string tls_fault_;
  proto::Deframer deframer_{proto::kServerMessageBytesMax};
  v1::ServerMessage last_;
};

}  // namespace townsfolk::test
