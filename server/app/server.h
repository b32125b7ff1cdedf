#pragma once

#include <absl/status/status.h>

#include <string>
#include <vector>

#include "server/app/security.h"
#include "server/host/standalone/town_options.h"
#include "server/net/address/address.h"
#include "server/net/http/static_file.h"
#include "server/sim/simulation.h"

namespace townsfolk::app {

struct ServeOptions {
  net::Address games;
  net::Address http;
  // The world is loaded after the ports are bound, while /healthz answers.
  host::TownOptions town;
  sim::Options simulation;
  std::vector<net::StaticFile> viewer;
  // The origins of other web pages that may connect as players.
  std::vector<std::string> allowed_origins;
  SecurityOptions security;
  float player_speed_max_m_s = stream::kPlayerSpeedDefaultMS;
  // The threads that make frames and write them. 0 chooses by the number of cores.
  int stream_threads = 0;
};

// Runs a town in real time for its clients, until SIGTERM or SIGINT. SIGHUP reloads it.
absl::Status serve(const ServeOptions& options);

}  // namespace townsfolk::app
