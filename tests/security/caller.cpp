#include "tests/security/caller.h"

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

#include "townsfolk/v1/client.pb.h"

namespace townsfolk::test {

Caller::Caller(const Way& way) : socket_(way.port, way.source), web_socket_(way.web_socket) {
  if (!way.trusted.empty()) tls_.emplace(**net::TlsContext::for_client(way.trusted), "127.0.0.1");
  if (!web_socket_) return;
  write(
      "GET / HTTP/1.1\r\nHost: 127.0.0.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
      "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n" +
      (way.origin.empty() ? "" : "Origin: " + way.origin + "\r\n") + "\r\n");
  while (input_.find("\r\n\r\n") == std::string::npos && read_more()) {
  }
  if (!input_.starts_with("HTTP/1.1 101")) throw std::runtime_error(input_ + tls_fault_);
  input_.erase(0, input_.find("\r\n\r\n") + 4);
}

std::string Caller::hello(std::string_view token) {
  v1::ClientMessage message;
  message.mutable_hello()->set_protocol_version(proto::kProtocolVersion);
  message.mutable_hello()->set_token(std::string(token));
  std::string bytes;
  proto::append_framed(message, bytes);
  send(bytes);
  return wait_for(v1::ServerMessage::kWelcome, "welcome");
}

std::string Caller::ping(int count) {
  v1::ClientMessage message;
  message.mutable_ping();
  std::string bytes;
  for (int sent = 0; sent < count; ++sent) proto::append_framed(message, bytes);
  send(bytes);
  std::string outcome = "pong";
  for (int heard = 0; heard < count && outcome == "pong"; ++heard) {
    outcome = wait_for(v1::ServerMessage::kPong, "pong");
  }
  return outcome;
}

std::string Caller::wait_for_close() { return wait_for(v1::ServerMessage::kClose, ""); }

std::string Caller::get(std::string_view path, std::string_view headers) {
  write(fmt::format("GET {} HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n{}\r\n", path,
                    headers));
  while (read_more()) {
  }
  return std::exchange(input_, {});
}

// The mask is zero, and the length takes as few bytes as it can.
void Caller::send_frame(std::uint8_t opcode, std::string_view payload) {
  const std::size_t size = payload.size();
  std::string frame{static_cast<char>(0x80 | opcode),
                    static_cast<char>(0x80 | (size < 126 ? size : 126))};
  if (size >= 126) frame += {static_cast<char>(size >> 8), static_cast<char>(size)};
  write(frame.append(4, '\0').append(payload));
}

void Caller::send(std::string_view messages) {
  web_socket_ ? send_frame(2, messages) : write(messages);
}

void Caller::write(std::string_view bytes) {
  if (tls_) tls_->write(bytes);
  socket_.write(tls_ ? tls_->take_output() : std::string(bytes));
}

bool Caller::read_more() {
  const std::string bytes = tls_fault_.empty() ? socket_.read_some() : "";
  if (bytes.empty()) return false;
  if (tls_) {
    tls_fault_ = std::string(tls_->feed(bytes, input_).message());
    socket_.write(tls_->take_output());
  } else {
    input_ += bytes;
  }
  return true;
}

// Passes the deframer the next bytes of the protocol.
bool Caller::unwrap_more() {
  const auto have = [this](std::size_t count) {
    while (input_.size() < count && read_more()) {
    }
    return input_.size() >= count;
  };
  const auto byte = [this](std::size_t at) { return static_cast<std::uint8_t>(input_[at]); };
  if (!have(web_socket_ ? 2 : 1)) return false;
  std::size_t start = 0;
  std::size_t size = input_.size();
  if (web_socket_) {
    start = byte(1) == 126 ? 4 : 2;
    if (!have(start)) return false;
    size = start == 4 ? byte(2) * 256 + byte(3) : byte(1);
    if (!have(start + size)) return false;
  }
  unwrapped_ = !web_socket_ || byte(0) == 0x82 ? input_.substr(start, size) : "";
  deframer_.feed(unwrapped_);
  input_.erase(0, start + size);
  return true;
}

std::string Caller::wait_for(v1::ServerMessage::KindCase kind, const char* name) {
  while (true) {
    while (const auto message = deframer_.next()) {
      last_.ParseFromString(std::string(message->payload));
      if (last_.has_close()) {
        return std::string(proto::name_of(static_cast<proto::CloseReason>(last_.close().reason())));
      }
      if (last_.kind_case() == kind) return name;
    }
    if (!unwrap_more()) return "dropped";
  }
}

}  // namespace townsfolk::test
