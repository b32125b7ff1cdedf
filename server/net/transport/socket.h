#pragma once

// Include this only in files that do the I/O themselves, because Asio is slow to compile.
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <functional>
#include <string_view>
#include <thread>

#include "server/net/security/tls.h"
#include "server/net/transport/connection.h"

namespace townsfolk::net {

namespace asio = boost::asio;
using ErrorCode = boost::system::error_code;
// A concrete executor type avoids the cost of type erasure on every read.
using Socket = asio::basic_stream_socket<asio::ip::tcp, asio::io_context::executor_type>;

// Writes what a non-blocking socket takes at once, and returns the rest. After a failure it returns
// nothing, and the reader reports the failure.
inline std::string_view write_now(Socket& socket, std::string_view bytes) {
  ErrorCode error;
  const std::size_t written = socket.write_some(asio::buffer(bytes.data(), bytes.size()), error);
  return error && error != asio::error::would_block ? std::string_view() : bytes.substr(written);
}

// Runs the event loop until it is stopped. With many connections, each message would wake the
// thread, which costs more than reading the message. So the thread then pauses whenever it has
// nothing left to do, and takes all that came meanwhile. `count_connections` is called only at
// those times, so the caller may take it as a sign that the thread keeps up.
template <typename CountConnections>
void run_in_batches(asio::io_context& io, CountConnections count_connections) {
  constexpr int kConnectionsForPause = 500;
  constexpr std::chrono::microseconds kPause{500};
  while (io.run_one() > 0) {
    io.poll();
    if (count_connections() >= kConnectionsForPause) std::this_thread::sleep_for(kPause);
  }
}

// A server's side of TLS.
struct TlsServer {
  explicit TlsServer(std::size_t threads) : first_steps(threads) {}

  TlsContext::Pointer context;
  // These threads do the arithmetic of handshakes, which would delay frames on the network thread.
  asio::thread_pool first_steps;
  // When many clients come at once, a handshake that has begun must not wait behind the new ones.
  asio::thread_pool later_steps{1};
};

// Calls `serve` once any TLS handshake is over, and never if that fails. `tls` may be null.
void open_connection(Socket socket, Arrival arrival, TlsServer* tls, Refusals& refusals,
                     std::function<void(ConnectionPointer)> serve);

}  // namespace townsfolk::net
