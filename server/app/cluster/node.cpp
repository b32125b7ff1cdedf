#include "server/app/cluster/node.h"

#include <fmt/core.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "server/app/cluster/held_districts.h"
#include "server/app/log.h"
#include "server/app/process.h"
#include "server/cluster/district/join_request.h"
#include "server/cluster/gateway/gateway.h"

namespace townsfolk::app {
namespace {

constexpr std::chrono::milliseconds kClusterCheckPeriod{100};
constexpr std::chrono::milliseconds kGatewayPollPeriod{20};
constexpr std::int64_t kWaitingWarningEveryUs = 10'000'000;

std::string describe_backup(const cluster::Backup& backup) {
  const std::int64_t minutes = backup.town_clock.moment.time_ms() / 60'000;
  const std::string change = backup.replaced_by
                                 ? fmt::format("backup {} was restored", *backup.replaced_by)
                                 : "its world was changed";
  return fmt::format(
      "backup {0} has the town before {4} on day {1} at {2:02}:{3:02}; "
      "--restore-backup {0} goes back to it",
      backup.number, backup.town_clock.moment.day(), minutes / 60, minutes % 60, change);
}

// One process of a cluster. The caller's thread joins the cluster, and then looks after its leases.
class Node {
 public:
  Node(const ServeOptions& options, const ClusterOptions& cluster)
      : options_(options), cluster_(cluster) {}
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  // The network thread uses the gateway and the districts, so it must end first.
  ~Node() { process_.stop_network(); }

  absl::Status run() {
    if (absl::Status status = process_.listen(); !status.ok()) return status;
    cluster::WorldPointer world = options_.town.load_world ? options_.town.load_world() : nullptr;
    if (options_.town.load_world && !world) {
      return absl::InvalidArgumentError(host::kWorldHasErrors);
    }
    world = join(std::move(world));
    for (const cluster::Backup& backup : member_->backups) log_info(describe_backup(backup));
    const bool has_keys = process_.security().has_keys();
    gateway_.emplace(*member_, process_.host(), process_.stream_options(), has_keys);
    if (world) {
      districts_.emplace(
          cluster::DistrictSettings{*member_, process_.host(), std::move(world), totals_,
                                    options_.town.storage.save_every_ticks, has_keys},
          cluster_);
    }
    process_.network().post(
        [this] { process_.network().repeat(kGatewayPollPeriod, [this] { gateway_->poll(); }); });
    const std::uint32_t districts = member_->world_summary.layout().count();
    process_.open(gateway_->stream(), fmt::format("{} has {} district{}, in the cluster '{}'",
                                                  member_->world_summary.info.name, districts,
                                                  districts == 1 ? "" : "s", cluster_.name));
    while (!process_.is_stopping()) {
      if (process_.take_reload_request()) log_info("a cluster's world is not reloaded by SIGHUP");
      check_cluster();
      std::this_thread::sleep_for(kClusterCheckPeriod);
    }
    process_.close_network();
    return districts_ ? districts_->release_all() : absl::OkStatus();
  }

 private:
  void wait_because(std::string_view cause) {
    if (waiting_warnings_.allows()) log_warning(fmt::format("waiting: {}", cause));
    std::this_thread::sleep_for(2 * kClusterCheckPeriod);
  }

  std::unique_ptr<cluster::Nats> connect() {
    while (true) {
      auto nats =
          cluster::Nats::connect(cluster_.nats, [](const auto& text) { log_warning(text); });
      if (nats.ok()) return *std::move(nats);
      const std::string cause(nats.status().message());
      if (!absl::IsUnavailable(nats.status())) throw cluster::ClusterError(cause);
      wait_because(cause);
    }
  }

  // Returns the world that the cluster runs. A process that is only a gateway passes and gets null.
  cluster::WorldPointer join(cluster::WorldPointer world) {
    std::optional<cluster::JoinRequest> join_request;
    if (world) {
      join_request =
          cluster::make_join_request(std::move(world), options_.town, cluster_.districts);
      join_request->may_change_world = cluster_.may_change_world;
      join_request->restore_backup = cluster_.restore_backup;
    }
    std::unique_ptr<cluster::Nats> for_updates = connect();
    member_.emplace(std::move(for_updates), connect(), cluster_.name);
    while (true) {
      try {
        if (join_request) return member_->join_as_server(*join_request, cluster_.streams);
        member_->join_as_gateway();
        return nullptr;
      } catch (const cluster::Unavailable& failure) {
        wait_because(failure.what());
      }
    }
  }

  void check_cluster() {
    if (const bool connected = member_->nats->is_connected();
        connected_.exchange(connected) != connected) {
      connected ? log_info("NATS is back") : log_warning("NATS is away");
    }
    try {
      if (config_checks_.allows()) member_->check_config();
      if (districts_) districts_->rebalance();
    } catch (const cluster::Unavailable& failure) {
      if (connected_ && waiting_warnings_.allows()) log_warning(failure.what());
    }
  }

  // The network thread calls the functions below.

  std::optional<std::string> why_not_ready() const {
    if (!connected_) return "the town stands still: NATS is away";
    if (member_->cluster_status().live.none()) return "the town stands still: no district is heard";
    return std::nullopt;
  }

  std::string metrics_text() {
    std::vector<sim::Metric> measures;
    gateway_->measure(measures);
    if (districts_) districts_->measure(measures);
    const sim::Counters counters = process_.host().total_counters();
    return process_.metrics().text(
        {member_->world_summary.info, gateway_->stream(), gateway_->overload(),
         districts_ ? &counters : nullptr, measures},
        process_.security());
  }

  const ServeOptions& options_;
  const ClusterOptions& cluster_;
  Process process_{options_,
                   {[this] { return metrics_text(); }, [this] { return why_not_ready(); }}};
  std::optional<cluster::Member> member_;
  std::optional<cluster::Gateway> gateway_;
  cluster::DistrictTotals totals_;
  std::optional<HeldDistricts> districts_;
  Throttle waiting_warnings_{kWaitingWarningEveryUs};
  Throttle config_checks_{1'000'000};
  std::atomic<bool> connected_ = true;
};

}  // namespace

absl::Status join_cluster(const ServeOptions& options, const ClusterOptions& cluster) {
  try {
    return Node(options, cluster).run();
  } catch (const cluster::ClusterError& error) {
    return absl::FailedPreconditionError(error.what());
  }
}

}  // namespace townsfolk::app
