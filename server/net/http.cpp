#include "server/net/http.h"

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <optional>

#include "server/net/web_access.h"
#include "server/net/web_socket_link.h"

namespace townsfolk::net {
namespace {

namespace http = boost::beast::http;

// For a whole request and its response, and so also for an idle connection.
constexpr std::chrono::seconds kExchangeTimeout{10};
constexpr std::uint32_t kRequestBytesMax = 16'384;

class HttpSession : public std::enable_shared_from_this<HttpSession> {
 public:
  HttpSession(Socket socket, const HttpSite& site, std::shared_ptr<void> token)
      : socket_(std::move(socket)),
        deadline_(socket_.get_executor()),
        site_(site),
        token_(std::move(token)) {}

  void read() {
    deadline_.expires_after(kExchangeTimeout);
    deadline_.async_wait([weak = weak_from_this()](ErrorCode error) {
      if (const auto self = weak.lock(); self && !error) std::ignore = self->socket_.close(error);
    });
    parser_.emplace();
    parser_->header_limit(kRequestBytesMax);
    parser_->body_limit(kRequestBytesMax);
    http::async_read(
        socket_, input_, *parser_,
        [self = shared_from_this()](ErrorCode error, std::size_t) { self->on_read(error); });
  }

 private:
  void on_read(ErrorCode error) {
    const bool unreadable = error.category() == make_error_code(http::error::bad_method).category();
    if (!error) {
      answer(parser_->get());
    } else if (unreadable && error != http::error::end_of_stream) {
      write({400, "This is the HTTP port, and that was not a request of at most 16 KB.\n"}, false);
    }
  }

  void answer(const HttpRequest& request) {
    const bool head = request.method() == http::verb::head;
    if (!head && request.method() != http::verb::get) {
      write({405, "Use GET.\n"}, false);
      return;
    }
    if (boost::beast::iequals(request[http::field::upgrade], "websocket")) {
      upgrade(request);
      return;
    }
    const std::string_view target = request.target();
    write(site_.handler(target.substr(0, target.find('?'))), request.keep_alive(), head);
  }

  void upgrade(const HttpRequest& request) {
    ErrorCode error;
    WebVisitor visitor{is_loopback(socket_.remote_endpoint(error).address()),
                       request[http::field::host]};
    if (request.count(http::field::origin) != 0) visitor.origin = request[http::field::origin];
    const WebAccess access = judge_visitor(visitor, site_.allowed_origins);
    if (access == WebAccess::kRefused) {
      write({403, "Pages of this origin may not connect. Name it in `serve --allow-origin`.\n"},
            false);
    } else if (site_.stream == nullptr) {
      write({503, "The town is not open.\n"}, false);
    } else {
      serve_web_socket(std::move(socket_), request, *site_.stream, access == WebAccess::kTrusted,
                       site_.game_token.lock());
    }
  }

  void write(HttpResponse content, bool keep_alive, bool head = false) {
    response_ = {};
    response_.result(content.status);
    response_.set(http::field::content_type, content.content_type);
    response_.set(http::field::allow, "GET, HEAD");
    response_.set("X-Content-Type-Options", "nosniff");
    // No other page may frame the viewer, and so borrow its user's clicks.
    response_.set("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'");
    response_.set(http::field::cache_control, "no-cache");
    response_.keep_alive(keep_alive);
    response_.content_length(content.body.size());
    if (!head) response_.body() = std::move(content.body);
    http::async_write(socket_, response_,
                      [self = shared_from_this(), keep_alive](ErrorCode error, std::size_t) {
                        if (!error && keep_alive) self->read();
                      });
  }

  Socket socket_;
  asio::steady_timer deadline_;
  const HttpSite& site_;
  std::shared_ptr<void> token_;
  boost::beast::flat_buffer input_;
  std::optional<http::request_parser<http::string_body>> parser_;
  http::response<http::string_body> response_;
};

}  // namespace

void serve_http_client(Socket socket, const HttpSite& site, std::shared_ptr<void> token) {
  std::make_shared<HttpSession>(std::move(socket), site, std::move(token))->read();
}

}  // namespace townsfolk::net
