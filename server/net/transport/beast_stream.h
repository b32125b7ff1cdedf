#pragma once

#include <boost/asio/buffer.hpp>
#include <boost/asio/error.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/beast/core/bind_handler.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/role.hpp>
#include <memory>
#include <string_view>
#include <utility>

#include "server/net/transport/connection.h"

namespace townsfolk::net {

// Adapts a Connection to the stream that Beast reads and writes. Every write is taken whole and at
// once, so frames never interleave, and a blocking write is allowed during a read.
class BeastStream {
 public:
  using executor_type = boost::asio::io_context::executor_type;
  using Error = boost::system::error_code;

  explicit BeastStream(Connection& connection) : connection_(connection) {}

  executor_type get_executor() { return connection_.io().get_executor(); }

  template <typename Buffers, typename Handler>
  void async_read_some(const Buffers& buffers, Handler handler) {
    if (!unread_.empty()) {
      post(std::move(handler), Error(), hand_over(buffers));
      return;
    }
    // A handler can only be moved, and a std::function must be copyable.
    connection_.read([this, buffers, held = std::make_shared<Handler>(std::move(handler))](
                         std::string_view bytes) {
      unread_ = bytes;
      (*held)(bytes.empty() ? boost::asio::error::eof : Error(), hand_over(buffers));
    });
  }

  template <typename Buffers, typename Handler>
  void async_write_some(const Buffers& buffers, Handler handler) {
    post(std::move(handler), Error(), write_some(buffers));
  }

  template <typename Buffers>
  std::size_t write_some(const Buffers& buffers) {
    const std::string bytes = boost::beast::buffers_to_string(buffers);
    connection_.write(bytes);
    return bytes.size();
  }
  template <typename Buffers>
  std::size_t write_some(const Buffers& buffers, Error& error) {
    error = {};
    return write_some(buffers);
  }

  // Beast asks that a stream with blocking writes declare blocking reads. Nothing calls them.
  template <typename Buffers>
  std::size_t read_some(const Buffers& buffers);
  template <typename Buffers>
  std::size_t read_some(const Buffers& buffers, Error& error);

  friend void beast_close_socket(BeastStream& stream) { stream.connection_.hang_up(); }
  template <typename Handler>
  friend void async_teardown(boost::beast::role_type /*role*/, BeastStream& stream,
                             Handler handler) {
    stream.connection_.close();
    stream.post(std::move(handler), Error());
  }

 private:
  template <typename Buffers>
  std::size_t hand_over(const Buffers& buffers) {
    const std::size_t count =
        boost::asio::buffer_copy(buffers, boost::asio::buffer(unread_.data(), unread_.size()));
    unread_.remove_prefix(count);
    return count;
  }

  template <typename Handler, typename... Results>
  void post(Handler handler, Results... results) {
    boost::asio::post(get_executor(),
                      boost::beast::bind_front_handler(std::move(handler), results...));
  }

  Connection& connection_;
  std::string_view unread_;
};

}  // namespace townsfolk::net
