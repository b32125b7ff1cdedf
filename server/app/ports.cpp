#include "server/app/ports.h"

#include <fmt/core.h>

#include <chrono>
#include <utility>

#include "server/app/log.h"

namespace townsfolk::app {
namespace {

constexpr std::chrono::milliseconds kSecretsPollPeriod{200};

absl::Status name_option(std::string_view option, const absl::Status& status) {
  return {status.code(), fmt::format("{}: {}", option, std::string(status.message()))};
}

}  // namespace

Ports::Ports(const ServeOptions& options, Calls calls)
    : options_(options),
      calls_(std::move(calls)),
      security_(options.security),
      network_(options.security.limits, security_.refusals()) {}

absl::Status Ports::listen() {
  if (absl::Status status = security_.load(); !status.ok()) return status;
  absl::StatusOr<net::Address> games = security_.approve(options_.games);
  if (!games.ok()) return name_option("--listen", games.status());
  absl::StatusOr<net::Address> http = security_.approve(options_.http);
  if (!http.ok()) return name_option("--http", http.status());

  games = network_.listen_for_games(*games);
  if (!games.ok()) return name_option("--listen", games.status());
  http = network_.listen_for_http(*http,
                                  [this](const net::HttpQuery& query) { return answer(query); });
  if (!http.ok()) return name_option("--http", http.status());
  start_security();

  const char* const scheme = security_.tls() ? "https" : "http";
  log_info(fmt::format("game clients on {}", games->text()));
  log_info(fmt::format("metrics on {}://{}/metrics", scheme, http->text()));
  security_.log_summary(!net::is_loopback(*games) || !net::is_loopback(*http));
  if (http->host == "0.0.0.0" || http->host == "::") http->host = "127.0.0.1";
  viewer_url_ = fmt::format("{}://{}/", scheme, http->text());
  return absl::OkStatus();
}

void Ports::reload_secrets(bool even_if_unchanged) {
  if (security_.reload_files(even_if_unchanged)) network_.use_tls(security_.tls());
}

void Ports::start_security() {
  network_.use_tls(security_.tls());
  network_.repeat(kSecretsPollPeriod, [this] { reload_secrets(false); });
  security_.refusals().on_refusal = [this](auto reason, auto peer, auto detail) {
    if (!refusal_warnings_.allows()) return;
    log_warning(fmt::format("refused {} ({}): {}", peer, reason, detail));
  };
}

net::HttpResponse Ports::answer(const net::HttpQuery& query) {
  for (const net::StaticFile& file : options_.viewer) {
    if (file.path != query.path) continue;
    return {200, std::string(file.bytes), std::string(file.content_type)};
  }
  if (query.path == "/healthz") return {200, "ok\n"};
  if (query.path == "/readyz") {
    const std::optional<std::string> reason = calls_.why_not_ready();
    return {reason ? 503U : 200U, reason.value_or("ready") + '\n'};
  }
  if (query.path != "/metrics") return {404, "Not found. Try /, /metrics, /healthz or /readyz.\n"};
  if (const std::optional<std::string> cause = security_.why_no_metrics(query)) {
    return {401,
            fmt::format("Refused: {}.\nSend a spectator's or director's token as "
                        "`Authorization: Bearer`, or start the server with --public-metrics.\n",
                        *cause)};
  }
  std::optional<std::string> text = calls_.metrics();
  if (!text) return {503, "loading\n"};
  return {200, *std::move(text), "text/plain; version=0.0.4; charset=utf-8"};
}

}  // namespace townsfolk::app
