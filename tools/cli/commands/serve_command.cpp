#include <cmath>
#include <memory>

#include "tools/cli/arguments/cluster_arguments.h"
#include "tools/cli/arguments/listening_arguments.h"
#include "tools/cli/arguments/world_arguments.h"
#include "tools/cli/framework/settings.h"
#include "tools/cli/output/progress.h"

namespace townsfolk::cli {
namespace {

struct ServeArguments {
  WorldArguments world;
  ListeningArguments listening;
  ClusterArguments cluster;
  bool watch = false;
  std::optional<std::string> state;
  std::string save_every = "60s";
  std::optional<std::string> record;
  std::int64_t record_limit_mb = store::kRecordMegabytesDefault;
};

// Returns an error for bad_usage(), if there is one.
std::optional<std::string> read_town_options(const ServeArguments& arguments,
                                             host::TownOptions& options) {
  const auto period_s = schedule::parse_duration_s(arguments.save_every);
  if (!period_s || *period_s < 1 || *period_s > schedule::kSecondsPerDay) {
    return "--save-every: " + world::quote(arguments.save_every) +
           " is not a duration from 1s to 1d; write it like 30s or 5min";
  }
  if (arguments.state == "") return "--state: give the path of a folder";
  if (arguments.record == "") return "--record: give the path of a file";
  options.storage = {
      .state_folder = arguments.state.value_or(""),
      .record_file = arguments.record.value_or(""),
      .record_bytes_max = static_cast<std::uint64_t>(arguments.record_limit_mb) * 1'000'000,
      .save_every_ticks = std::llround(*period_s * proto::kTicksPerSecond)};
  options.load_world = [&arguments] { return arguments.world.load_or_report(); };
  options.reload_world = [&arguments](auto running, auto earlier) {
    return arguments.world.load(std::move(running), std::move(earlier));
  };
  options.watch = arguments.watch;
  options.world_file = arguments.world.path();
  options.load_options = arguments.world.load_options();
  // The level of a save is baked again if the cache lacks it.
  options.load_options.progress = [bar = std::shared_ptr<Progress>()](float fraction) mutable {
    if (!bar) bar = std::make_shared<Progress>("Baking the level");
    bar->show(fraction);
    if (fraction >= 1) bar.reset();
  };
  return std::nullopt;
}

std::optional<std::string> find_option_unfit_for_cluster(const ServeArguments& arguments) {
  if (arguments.state) return "--state: with --nats, JetStream keeps the town; leave one out";
  if (arguments.record)
    return "--record: a cluster's run cannot be replayed; leave out this or --nats";
  if (arguments.watch)
    return "--watch: a cluster does not reload while it runs; leave out this or --nats";
  return std::nullopt;
}

int run_serve(const ServeArguments& arguments) {
  if (const auto error = arguments.listening.start_log()) return bad_usage(*error);
  if (const auto error = arguments.world.usage_error()) return bad_usage(*error);
  app::ServeOptions options{.simulation = arguments.world.simulation_options()};
  app::ClusterOptions cluster;
  if (const auto error = arguments.listening.read(options)) return bad_usage(*error);
  if (const auto error = read_town_options(arguments, options.town)) return bad_usage(*error);
  if (const auto error = arguments.cluster.read(cluster)) return bad_usage(*error);
  const bool joins = arguments.cluster.urls.has_value();
  if (const auto error = find_option_unfit_for_cluster(arguments); error && joins)
    return bad_usage(*error);
  const absl::Status status = joins ? app::join_cluster(options, cluster) : app::serve(options);
  return status.ok() ? kSuccess : fail(std::string(status.message()));
}

Command describe_serve() {
  const auto arguments = std::make_shared<ServeArguments>();
  const std::vector<Option> own = {
      {"--state", "DIR", "Keep the town in this folder, and go on from what it holds",
       &arguments->state},
      {"--save-every", "DURATION", "The longest real time between saves, or checkpoints (60s)",
       &arguments->save_every},
      {"--record", "FILE", "Record this run, for `townsfolk replay`", &arguments->record},
      {"--record-limit", "MB", "The most disk for all the parts of a recording (1000)",
       &arguments->record_limit_mb, false, 1, 1e9},
      {"--watch", "", "Reload the world, its level and its trees when they are saved",
       &arguments->watch}};
  return with_settings(
      {"serve", "Run a town in real time, and stream it to game clients",
       "townsfolk serve my-town/world.yaml --start 11:59",
       join_options({arguments->world.options(), arguments->listening.address_options(), own,
                     arguments->listening.other_options(), arguments->cluster.nats_options(false),
                     arguments->cluster.district_options()}),
       [arguments] { return run_serve(*arguments); }});
}

const Registration kServe(describe_serve);

}  // namespace
}  // namespace townsfolk::cli
