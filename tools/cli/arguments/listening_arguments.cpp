#include "tools/cli/arguments/listening_arguments.h"

#include <sstream>

#include "server/net/security/web_access.h"
#include "tools/viewer/files.h"

namespace townsfolk::cli {

std::vector<Option> ListeningArguments::address_options() {
  return {{"--listen", "HOST:PORT", "For game clients (127.0.0.1:7400); port 0 takes any free one",
           &listen},
          {"--http", "HOST:PORT",
           "For the viewer, WebSocket, /metrics, /healthz and /readyz (127.0.0.1:7401)", &http}};
}

std::vector<Option> ListeningArguments::other_options() {
  constexpr double kLimitMax = 1'000'000;
  return {
      {"--allow-origin", "ORIGIN[,...]",
       "Web pages elsewhere that may connect as players, such as https://game.example",
       &allowed_origins},
      {"--player-speed", "M/S", "The fastest that a player may move its avatar (15)",
       &player_speed_m_s, false, 0.1, 1000},
      {"--stream-threads", "N",
       "Threads that make and send frames (default: one for each core, up to 8)", &stream_threads,
       false, 1, 64},
      {"--key-file", "FILE", "Let in only tokens signed with these keys (else $TOWNSFOLK_KEY)",
       &key_file},
      {"--open", "", "Let anyone play with no token, even on an address other than loopback",
       &open},
      {"--public-metrics", "", "Let anyone read /metrics", &public_metrics},
      {"--tls-cert", "FILE", "Speak TLS on both ports, with this certificate and chain (PEM)",
       &tls_certificate},
      {"--tls-key", "FILE", "The certificate's private key (PEM)", &tls_key},
      {"--address-connections", "N", "Open connections from one address (64); 0 is no limit",
       &limits.connections, false, 0, kLimitMax},
      {"--address-connects", "N", "New connections a second from one address (20)",
       &limits.connects_per_s, false, 0, kLimitMax},
      {"--address-messages", "N", "Messages a second from one address (4000)",
       &limits.messages_per_s, false, 0, kLimitMax},
      {"--limit-loopback", "", "Hold loopback to those three limits too", &limits.on_loopback},
      {"--log-format", "text|json", "With 'json', each line of the log is an object", &log_format}};
}

std::optional<std::string> ListeningArguments::start_log() const {
  if (log_format == "json") {
    app::set_log_format(app::LogFormat::kJson);
  } else if (log_format != "text") {
    return "--log-format: " + world::quote(log_format) + " is neither 'text' nor 'json'";
  }
  log_held_warnings();
  return std::nullopt;
}

std::optional<std::string> ListeningArguments::read(app::ServeOptions& options) const {
  const absl::StatusOr<net::Address> for_games = net::parse_address(listen);
  if (!for_games.ok()) return "--listen: " + std::string(for_games.status().message());
  const absl::StatusOr<net::Address> for_http = net::parse_address(http);
  if (!for_http.ok()) return "--http: " + std::string(for_http.status().message());
  if (tls_certificate.has_value() != tls_key.has_value()) {
    return "give both --tls-cert and --tls-key, or neither";
  }
  options.games = *for_games;
  options.http = *for_http;
  options.viewer = viewer::files();
  options.security = {.key_file = key_file,
                      .tls_certificate = tls_certificate,
                      .tls_key = tls_key,
                      .open = open,
                      .public_metrics = public_metrics,
                      .limits = limits};
  options.player_speed_max_m_s = static_cast<float>(player_speed_m_s);
  options.stream_threads = static_cast<int>(stream_threads);
  std::istringstream origins(allowed_origins);
  for (std::string text; std::getline(origins >> std::ws, text, ',');) {
    const std::optional<std::string> origin = net::parse_origin(text);
    if (!origin) {
      return "--allow-origin: " + world::quote(text) +
             " is not an origin: write a scheme and a host, such as https://game.example:8443, or "
             "else file:// or null";
    }
    options.allowed_origins.push_back(*origin);
  }
  return std::nullopt;
}

}  // namespace townsfolk::cli
