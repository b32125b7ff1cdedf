#include <memory>

#include "server/app/server.h"
#include "tools/cli/command.h"
#include "tools/cli/world_arguments.h"

namespace townsfolk::cli {
namespace {

struct ServeArguments {
  WorldArguments world;
  std::string listen{net::kDefaultGameAddress};
  std::string http{net::kDefaultHttpAddress};
};

int run_serve(const ServeArguments& arguments) {
  if (const auto error = arguments.world.usage_error()) return bad_usage(*error);
  const absl::StatusOr<net::Address> games = net::parse_address(arguments.listen);
  if (!games.ok()) return bad_usage("--listen: " + std::string(games.status().message()));
  const absl::StatusOr<net::Address> http = net::parse_address(arguments.http);
  if (!http.ok()) return bad_usage("--http: " + std::string(http.status().message()));

  const absl::Status status =
      app::serve({*games, *http, [&arguments] { return arguments.world.load_or_report(); },
                  arguments.world.simulation_options()});
  return status.ok() ? kSuccess : fail(std::string(status.message()));
}

Command describe_serve() {
  const auto arguments = std::make_shared<ServeArguments>();
  std::vector<Option> options = arguments->world.options();
  options.push_back({"--listen", "HOST:PORT",
                     "For game clients (127.0.0.1:7400); port 0 takes any free one",
                     &arguments->listen});
  options.push_back({"--http", "HOST:PORT", "For /metrics, /healthz and /readyz (127.0.0.1:7401)",
                     &arguments->http});
  return {"serve", "Run a town in real time, and stream it to game clients",
          "townsfolk serve my-town/world.yaml --start 11:59", std::move(options),
          [arguments] { return run_serve(*arguments); }};
}

const Registration kServe(describe_serve);

}  // namespace
}  // namespace townsfolk::cli
