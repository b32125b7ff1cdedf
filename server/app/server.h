#pragma once

#include <absl/status/status.h>

#include <functional>
#include <memory>

#include "server/net/address.h"
#include "server/sim/simulation.h"

namespace townsfolk::app {

struct ServeOptions {
  net::Address games;
  net::Address http;
  // Called once the ports are bound, while /healthz answers. Null means that it has said why not.
  std::function<std::shared_ptr<const world::World>()> load_world;
  sim::Options simulation;
};

// Runs a town in real time for its clients, until SIGTERM or SIGINT.
absl::Status serve(const ServeOptions& options);

}  // namespace townsfolk::app
