#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/app/cluster/node.h"
#include "tools/cli/framework/command.h"

namespace townsfolk::cli {

// How `serve` and `gateway` find their cluster, and what share of it a server takes.
struct ClusterArguments {
  std::vector<Option> nats_options(bool required);
  std::vector<Option> district_options();
  // Returns any usage error. Without `urls`, each of the other cluster options is an error.
  std::optional<std::string> read(app::ClusterOptions& options) const;

  std::optional<std::string> urls;
  std::optional<std::string> name;
  cluster::NatsOptions nats;
  std::optional<std::string> districts;
  std::optional<std::int64_t> hold;
  std::optional<std::string> lease;
  std::optional<std::int64_t> replicas;
  std::optional<std::int64_t> store_limit_mb;
  bool change_world = false;
  std::optional<std::int64_t> restore_backup;
};

}  // namespace townsfolk::cli
