#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace townsfolk::bench {

// A plain blocking connection to a port on 127.0.0.1, which gives up on a read after 20 s.
class LoopbackSocket {
 public:
  // The connection comes from 127.0.0.`source`.
  explicit LoopbackSocket(std::uint16_t port, std::uint8_t source = 1);
  ~LoopbackSocket();
  LoopbackSocket(const LoopbackSocket&) = delete;
  LoopbackSocket& operator=(const LoopbackSocket&) = delete;

  bool write(std::string_view bytes) const;
  // Empty once the connection has ended.
  std::string read_some() const;
  std::string read_to_end() const;
  // Returns what has arrived, without waiting. Nothing once the connection has ended.
  std::optional<std::string> read_arrived() const;

 private:
  int descriptor_;
};

// The whole response, with its status line and headers.
std::string http_get(std::uint16_t port, std::string_view path);

}  // namespace townsfolk::bench
