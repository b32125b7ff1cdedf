#pragma once

#include <absl/status/status.h>

#include <filesystem>
#include <functional>
#include <memory>

#include "server/app/security.h"
#include "server/net/address.h"
#include "server/net/static_file.h"
#include "server/sim/simulation.h"
#include "server/store/files/options.h"
#include "server/stream/stream.h"
#include "server/world/load.h"

namespace townsfolk::app {

struct ServeOptions {
  net::Address games;
  net::Address http;
  // Called once the ports are bound, while /healthz answers. Null means that it has said why not.
  std::function<std::shared_ptr<const world::World>()> load_world;
  sim::Options simulation;
  // Called on another thread when a director asks, or, with `watch`, when the files are saved.
  // Its arguments are for world::LoadOptions::previous and `earlier`.
  std::function<world::LoadResult(std::shared_ptr<const world::World> running,
                                  world::Inventories earlier)>
      reload_world;
  bool watch = false;
  std::vector<net::StaticFile> viewer;
  // Of web pages elsewhere that may connect as players.
  std::vector<std::string> allowed_origins;
  SecurityOptions security;
  float player_speed_max_m_s = stream::kPlayerSpeedDefaultMS;
  store::Options keeping;
  // What load_world would read, which tells whether a saved world is still the one that is wanted.
  // With no file, it is for as long as its own files have not changed.
  std::filesystem::path world_file;
  world::LoadOptions load_options;
};

// Runs a town in real time for its clients, until SIGTERM or SIGINT. SIGHUP reloads it.
absl::Status serve(const ServeOptions& options);

}  // namespace townsfolk::app
