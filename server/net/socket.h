#pragma once

// Only for files that do the I/O themselves: Asio takes long to compile.
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <string>
#include <string_view>
#include <utility>

namespace townsfolk::net {

namespace asio = boost::asio;
using ErrorCode = boost::system::error_code;
// Naming the executor saves its type erasure on every read.
using Socket = asio::basic_stream_socket<asio::ip::tcp, asio::io_context::executor_type>;

// The window keeps frames well below this; it bounds replies and samples.
inline constexpr std::size_t kQueuedBytesMax = 8'000'000;
// Closing a socket that has unread bytes resets it, and the peer may then lose the reason for the
// close. So a closed link goes on reading for a while.
inline constexpr std::chrono::seconds kLinger{2};

inline bool is_loopback(const asio::ip::address& address) {
  if (address.is_v6() && address.to_v6().is_v4_mapped()) {
    return asio::ip::make_address_v4(asio::ip::v4_mapped, address.to_v6()).is_loopback();
  }
  return address.is_loopback();
}

// Writes what a non-blocking socket takes at once, and returns the rest. A failed socket takes
// all: its reader learns of the failure.
inline std::string_view write_now(Socket& socket, std::string_view bytes) {
  ErrorCode error;
  const std::size_t written = socket.write_some(asio::buffer(bytes.data(), bytes.size()), error);
  return error && error != asio::error::would_block ? std::string_view() : bytes.substr(written);
}

}  // namespace townsfolk::net
