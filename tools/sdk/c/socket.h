#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace townsfolk::client {

struct Endpoint {
  std::string host;
  std::uint16_t port = 0;
  bool tls = false;
  // Certificates in PEM. With none, the system's are trusted.
  std::string tls_ca;
};

// TCP, with or without TLS, that does its work in poll() and never waits.
class Socket {
 public:
  struct Progress {
    bool open = false;
    std::string received;
    // Why the connection ended, or could not be opened.
    std::optional<std::string> ending;
  };

  // Throws std::invalid_argument if the certificates cannot be read.
  explicit Socket(Endpoint endpoint);
  // Waits for a look-up of the host's name, if one is under way.
  ~Socket();
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;

  void dial();
  void hang_up();
  // Call it only after poll() has reported that the socket is open.
  void write(std::string_view bytes);
  Progress poll();

 private:
  struct Context;
  class Attempt;

  std::unique_ptr<Context> context_;
  std::shared_ptr<Attempt> attempt_;
};

}  // namespace townsfolk::client
