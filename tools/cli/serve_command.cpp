#include <cmath>
#include <memory>
#include <sstream>

#include "server/app/server.h"
#include "server/net/web_access.h"
#include "tools/cli/command.h"
#include "tools/cli/settings.h"
#include "tools/cli/world_arguments.h"
#include "tools/viewer/files.h"

namespace townsfolk::cli {
namespace {

struct ServeArguments {
  WorldArguments world;
  std::string listen{net::kDefaultGameAddress};
  std::string http{net::kDefaultHttpAddress};
  std::string allowed_origins;
  std::string log_format = "text";
  bool watch = false;
  std::optional<std::string> state;
  std::string save_every = "60s";
  std::optional<std::string> record;
  double player_speed_m_s = stream::kPlayerSpeedDefaultMS;
  std::optional<std::string> key_file;
  std::optional<std::string> tls_certificate;
  std::optional<std::string> tls_key;
  bool open = false;
  bool public_metrics = false;
  net::AddressLimits limits;
};

std::vector<Option> security_options(ServeArguments& arguments) {
  constexpr double kLimitMax = 1'000'000;
  net::AddressLimits& limits = arguments.limits;
  return {{"--key-file", "FILE", "Let in only tokens signed with these keys (else $TOWNSFOLK_KEY)",
           &arguments.key_file},
          {"--open", "", "Let anyone play with no token, even on an address other than loopback",
           &arguments.open},
          {"--public-metrics", "", "Let anyone read /metrics", &arguments.public_metrics},
          {"--tls-cert", "FILE", "Speak TLS on both ports, with this certificate and chain (PEM)",
           &arguments.tls_certificate},
          {"--tls-key", "FILE", "The certificate's private key (PEM)", &arguments.tls_key},
          {"--address-connections", "N", "Open connections from one address (64); 0 is no limit",
           &limits.connections, false, 0, kLimitMax},
          {"--address-connects", "N", "New connections a second from one address (20)",
           &limits.connects_per_s, false, 0, kLimitMax},
          {"--address-messages", "N", "Messages a second from one address (4000)",
           &limits.messages_per_s, false, 0, kLimitMax},
          {"--limit-loopback", "", "Hold loopback to those three limits too", &limits.on_loopback}};
}

// Gives what is wrong, for bad_usage().
std::optional<std::string> read_keeping(const ServeArguments& arguments,
                                        app::ServeOptions& options) {
  const auto period_s = schedule::parse_duration_s(arguments.save_every);
  if (!period_s || *period_s < 1 || *period_s > schedule::kSecondsPerDay) {
    return "--save-every: " + world::quote(arguments.save_every) +
           " is not a duration from 1s to 1d; write it like 30s or 5min";
  }
  if (arguments.state == "") return "--state: give the path of a folder";
  if (arguments.record == "") return "--record: give the path of a file";
  options.keeping = {.state_folder = arguments.state.value_or(""),
                     .record_file = arguments.record.value_or(""),
                     .save_every_ticks = std::llround(*period_s * proto::kTicksPerSecond)};
  options.world_file = arguments.world.path();
  options.load_options = arguments.world.load_options();
  return std::nullopt;
}

int run_serve(const ServeArguments& arguments) {
  if (arguments.log_format == "json") {
    app::set_log_format(app::LogFormat::kJson);
  } else if (arguments.log_format != "text") {
    return bad_usage("--log-format: " + world::quote(arguments.log_format) +
                     " is neither 'text' nor 'json'");
  }
  give_held_warnings();
  if (const auto error = arguments.world.usage_error()) return bad_usage(*error);
  const absl::StatusOr<net::Address> games = net::parse_address(arguments.listen);
  if (!games.ok()) return bad_usage("--listen: " + std::string(games.status().message()));
  const absl::StatusOr<net::Address> http = net::parse_address(arguments.http);
  if (!http.ok()) return bad_usage("--http: " + std::string(http.status().message()));
  if (arguments.tls_certificate.has_value() != arguments.tls_key.has_value()) {
    return bad_usage("give both --tls-cert and --tls-key, or neither");
  }

  app::ServeOptions options{.games = *games,
                            .http = *http,
                            .load_world = [&arguments] { return arguments.world.load_or_report(); },
                            .simulation = arguments.world.simulation_options(),
                            .viewer = viewer::files()};
  options.reload_world = [&arguments](auto running) {
    return arguments.world.load(std::move(running));
  };
  options.watch = arguments.watch;
  if (const auto error = read_keeping(arguments, options)) return bad_usage(*error);
  options.security = {.key_file = arguments.key_file,
                      .tls_certificate = arguments.tls_certificate,
                      .tls_key = arguments.tls_key,
                      .open = arguments.open,
                      .public_metrics = arguments.public_metrics,
                      .limits = arguments.limits};
  options.player_speed_max_m_s = static_cast<float>(arguments.player_speed_m_s);
  std::istringstream origins(arguments.allowed_origins);
  for (std::string text; std::getline(origins >> std::ws, text, ',');) {
    const std::optional<std::string> origin = net::parse_origin(text);
    if (!origin) {
      return bad_usage(
          "--allow-origin: " + world::quote(text) +
          " is not an origin: write a scheme and a host, such as https://game.example:8443");
    }
    options.allowed_origins.push_back(*origin);
  }
  const absl::Status status = app::serve(options);
  return status.ok() ? kSuccess : fail(std::string(status.message()));
}

Command describe_serve() {
  const auto arguments = std::make_shared<ServeArguments>();
  std::vector<Option> options = arguments->world.options();
  options.push_back({"--listen", "HOST:PORT",
                     "For game clients (127.0.0.1:7400); port 0 takes any free one",
                     &arguments->listen});
  options.push_back({"--http", "HOST:PORT",
                     "For the viewer, WebSocket, /metrics, /healthz and /readyz (127.0.0.1:7401)",
                     &arguments->http});
  options.push_back({"--state", "DIR", "Keep the town in this folder, and go on from what it holds",
                     &arguments->state});
  options.push_back({"--save-every", "DURATION", "The longest real time between saves (60s)",
                     &arguments->save_every});
  options.push_back(
      {"--record", "FILE", "Record this run, for `townsfolk replay`", &arguments->record});
  options.push_back({"--watch", "", "Reload the world, its level and its trees when they are saved",
                     &arguments->watch});
  options.push_back(
      {"--allow-origin", "ORIGIN[,...]",
       "Web pages elsewhere that may connect as players, such as https://game.example",
       &arguments->allowed_origins});
  options.push_back({"--player-speed", "M/S", "The fastest that a player may move its avatar (15)",
                     &arguments->player_speed_m_s, false, 0.1, 1000});
  for (Option& option : security_options(*arguments)) options.push_back(std::move(option));
  options.push_back({"--log-format", "text|json", "With 'json', each line of the log is an object",
                     &arguments->log_format});
  return with_settings({"serve", "Run a town in real time, and stream it to game clients",
                        "townsfolk serve my-town/world.yaml --start 11:59", std::move(options),
                        [arguments] { return run_serve(*arguments); }});
}

const Registration kServe(describe_serve);

}  // namespace
}  // namespace townsfolk::cli
