#include <memory>

#include "tools/cli/arguments/cluster_arguments.h"
#include "tools/cli/arguments/listening_arguments.h"
#include "tools/cli/framework/settings.h"

namespace townsfolk::cli {
namespace {

struct GatewayArguments {
  ClusterArguments cluster;
  ListeningArguments listening;
};

int run_gateway(const GatewayArguments& arguments) {
  app::ServeOptions options;
  app::ClusterOptions cluster;
  if (const auto error = arguments.listening.start_log()) return bad_usage(*error);
  if (const auto error = arguments.listening.read(options)) return bad_usage(*error);
  if (const auto error = arguments.cluster.read(cluster)) return bad_usage(*error);
  const absl::Status status = app::join_cluster(options, cluster);
  return status.ok() ? kSuccess : fail(std::string(status.message()));
}

Command describe_gateway() {
  const auto arguments = std::make_shared<GatewayArguments>();
  return with_settings(
      {"gateway", "Serve a cluster's town to more game clients",
       "townsfolk gateway --nats nats://127.0.0.1:4222 --listen 127.0.0.1:7410 --http "
       "127.0.0.1:7411",
       join_options({arguments->cluster.nats_options(true), arguments->listening.address_options(),
                     arguments->listening.other_options()}),
       [arguments] { return run_gateway(*arguments); }});
}

const Registration kGateway(describe_gateway);

}  // namespace
}  // namespace townsfolk::cli
