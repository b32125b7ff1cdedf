#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <glm/vec2.hpp>
#include <string>

#include "server/app/server.h"
#include "server/cluster/transport/nats_options.h"

namespace townsfolk::app {

// docs/scaling.md explains each option.
struct ClusterOptions {
  cluster::NatsOptions nats;
  std::string name;

  // A process that is only a gateway ignores the options below.

  glm::ivec2 districts{1, 1};
  std::uint32_t hold_max = sim::kDistrictsMax;
  std::int64_t lease_ms = 0;
  cluster::StreamSettings streams;
  bool may_change_world = false;
  std::optional<std::uint64_t> restore_backup;
};

// Runs one process of a cluster until SIGTERM or SIGINT. Every process is a gateway. One that has
// TownOptions::load_world also holds districts, or is ready to take them over.
absl::Status join_cluster(const ServeOptions& options, const ClusterOptions& cluster);

}  // namespace townsfolk::app
