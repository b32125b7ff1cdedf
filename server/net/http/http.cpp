#include "server/net/http/http.h"

#include <fmt/core.h>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <optional>

#include "server/net/game/web_socket_link.h"
#include "server/net/security/web_access.h"

namespace townsfolk::net {
namespace {

namespace http = boost::beast::http;

// The time limit for a whole request and its response, and so also for an idle connection.
constexpr std::chrono::seconds kExchangeTimeout{10};
constexpr std::chrono::seconds kProbeTimeout{1};
constexpr std::uint32_t kRequestBytesMax = 16'384;
constexpr std::int64_t kMessagesPerRequest = 20;

std::string_view bearer_token(const HttpRequest& request) {
  constexpr std::string_view kScheme = "Bearer ";
  std::string_view value = request[http::field::authorization];
  if (!boost::beast::iequals(value.substr(0, kScheme.size()), kScheme)) return {};
  value.remove_prefix(std::min(value.find_first_not_of(' ', kScheme.size()), value.size()));
  return value;
}

std::string_view path_of(const HttpRequest& request) {
  const std::string_view target = request.target();
  return target.substr(0, target.find('?'));
}

bool is_upgrade(const HttpRequest& request) {
  return boost::beast::iequals(request[http::field::upgrade], "websocket");
}

bool is_probe(const HttpRequest& request) {
  const std::string_view path = path_of(request);
  return (path == "/healthz" || path == "/readyz") && !is_upgrade(request) &&
         (request.method() == http::verb::get || request.method() == http::verb::head);
}

// A metrics scraper on this machine sends no secret, so it needs no TLS.
bool may_go_without_tls(const HttpQuery& query) { return query.path == "/metrics" && query.local; }

class HttpSession : public std::enable_shared_from_this<HttpSession> {
 public:
  HttpSession(ConnectionPointer connection, const HttpSite& site)
      : connection_(std::move(connection)), site_(site) {}

  void begin_exchange() {
    connection_->hang_up_after(connection_->arrival().probe_only ? kProbeTimeout
                                                                 : kExchangeTimeout);
    parser_.emplace();
    parser_->header_limit(kRequestBytesMax);
    parser_->body_limit(kRequestBytesMax);
    parse();
  }

 private:
  void parse() {
    boost::system::error_code error;
    while (!input_.empty() && !error && !parser_->is_done()) {
      input_.erase(0, parser_->put(boost::asio::buffer(input_), error));
    }
    if (parser_->is_done() && !error) {
      is_probe(parser_->get()) ? answer_probe(parser_->get()) : answer(parser_->get());
    } else if ((error && error != http::error::need_more) || input_.size() > kRequestBytesMax) {
      if (connection_->arrival().probe_only) return connection_->hang_up();
      write({400, "This is the HTTP port, and that was not a request of at most 16 KB.\n"});
    } else {
      connection_->read([self = shared_from_this()](std::string_view bytes) {
        self->input_ += bytes;
        bytes.empty() ? self->connection_->close() : self->parse();
      });
    }
  }

  WebVisitor visitor_of(const HttpRequest& request) const {
    WebVisitor visitor{connection_->arrival().peer.is_loopback(), request[http::field::host]};
    if (request.count(http::field::origin) != 0) visitor.origin = request[http::field::origin];
    visitor.forwarded = request.count("Forwarded") + request.count("X-Forwarded-For") +
                            request.count("X-Real-IP") !=
                        0;
    return visitor;
  }

  // A probe needs no TLS, and no limit refuses it. Over a limit, its connection is then closed.
  void answer_probe(const HttpRequest& request) {
    const Arrival& arrival = connection_->arrival();
    const bool within_limits = !arrival.probe_only &&
                               arrival.pass.verdict == AddressLimiter::Verdict::kAdmitted &&
                               connection_->address_allows(kMessagesPerRequest);
    write(site_.handler({path_of(request)}), within_limits && request.keep_alive(),
          request.method() == http::verb::head);
  }

  void answer(const HttpRequest& request) {
    if (connection_->arrival().probe_only) return connection_->hang_up();
    const bool head = request.method() == http::verb::head;
    const bool upgrades = is_upgrade(request);
    const WebAccess access = judge_visitor(visitor_of(request), site_.allowed_origins);
    const HttpQuery query{path_of(request), access == WebAccess::kTrusted, bearer_token(request)};
    if (connection_->arrival().pass.verdict == AddressLimiter::Verdict::kTooMany) {
      write({429, "This address has too many connections open.\n"});
    } else if (!connection_->address_allows(kMessagesPerRequest)) {
      write({429, "This address sends too many requests.\n"});
    } else if (connection_->arrival().lacks_tls && (upgrades || !may_go_without_tls(query))) {
      connection_->note_refusal(Refusal::kTlsMissing, "it came to the HTTP port without TLS");
      write({400, "This server needs TLS. Use https:// or wss://.\n"});
    } else if (!head && request.method() != http::verb::get) {
      write({405, "Use GET.\n"});
    } else if (upgrades) {
      upgrade(request, access);
    } else {
      write(site_.handler(query), request.keep_alive(), head);
    }
  }

  void upgrade(const HttpRequest& request, WebAccess access) {
    if (access == WebAccess::kRefused) {
      connection_->note_refusal(Refusal::kOrigin, "its page's origin is not in --allow-origin");
      write({403, "Pages of this origin may not connect. Name it in `serve --allow-origin`.\n"});
    } else if (site_.stream == nullptr) {
      write({503, "The town is not open.\n"});
    } else {
      connection_->arrival().port_place = site_.game_port_place.lock();
      serve_web_socket(connection_, request, *site_.stream,
                       access == WebAccess::kTrusted && connection_->arrival().own_user);
    }
  }

  void write(const HttpResponse& content, bool keep_alive = false, bool head = false) {
    const std::string_view reason = http::obsolete_reason(http::int_to_status(content.status));
    connection_->write(fmt::format(
        "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nConnection: {}\r\n"
        "Allow: GET, HEAD\r\nCache-Control: no-cache\r\nX-Content-Type-Options: nosniff\r\n"
        // No other page may put the viewer in a frame, which prevents clickjacking.
        "Content-Security-Policy: default-src 'self'; frame-ancestors 'none'\r\n{}\r\n{}",
        content.status, reason, content.content_type, content.body.size(),
        keep_alive ? "keep-alive" : "close",
        content.status == 401 ? "WWW-Authenticate: Bearer\r\n" : "",
        head ? std::string_view() : content.body));
    connection_->when_written([self = shared_from_this(), keep_alive] {
      keep_alive ? self->begin_exchange() : self->connection_->close();
    });
  }

  ConnectionPointer connection_;
  const HttpSite& site_;
  std::string input_;
  std::optional<http::request_parser<http::string_body>> parser_;
};

}  // namespace

void serve_http_client(ConnectionPointer connection, const HttpSite& site) {
  std::make_shared<HttpSession>(std::move(connection), site)->begin_exchange();
}

}  // namespace townsfolk::net
