#include <memory>
#include <sstream>

#include "server/app/server.h"
#include "server/net/web_access.h"
#include "tools/cli/command.h"
#include "tools/cli/world_arguments.h"
#include "tools/viewer/files.h"

namespace townsfolk::cli {
namespace {

struct ServeArguments {
  WorldArguments world;
  std::string listen{net::kDefaultGameAddress};
  std::string http{net::kDefaultHttpAddress};
  std::string allowed_origins;
  bool watch = false;
};

int run_serve(const ServeArguments& arguments) {
  if (const auto error = arguments.world.usage_error()) return bad_usage(*error);
  const absl::StatusOr<net::Address> games = net::parse_address(arguments.listen);
  if (!games.ok()) return bad_usage("--listen: " + std::string(games.status().message()));
  const absl::StatusOr<net::Address> http = net::parse_address(arguments.http);
  if (!http.ok()) return bad_usage("--http: " + std::string(http.status().message()));

  app::ServeOptions options{.games = *games,
                            .http = *http,
                            .load_world = [&arguments] { return arguments.world.load_or_report(); },
                            .simulation = arguments.world.simulation_options(),
                            .viewer = viewer::files()};
  options.reload_world = [&arguments](auto running) {
    return arguments.world.load(std::move(running));
  };
  options.watch = arguments.watch;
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
  options.push_back({"--watch", "", "Reload the world, its level and its trees when they are saved",
                     &arguments->watch});
  options.push_back(
      {"--allow-origin", "ORIGIN[,...]",
       "Web pages elsewhere that may connect as players, such as https://game.example",
       &arguments->allowed_origins});
  return {"serve", "Run a town in real time, and stream it to game clients",
          "townsfolk serve my-town/world.yaml --start 11:59", std::move(options),
          [arguments] { return run_serve(*arguments); }};
}

const Registration kServe(describe_serve);

}  // namespace
}  // namespace townsfolk::cli
