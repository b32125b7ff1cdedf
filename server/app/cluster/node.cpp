#include "server/app/cluster/node.h"

#include <fmt/core.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "server/app/cluster/gateway.h"
#include "server/app/cluster/holdings.h"
#include "server/app/log.h"
#include "server/app/shell.h"
#include "server/world/sources.h"

namespace townsfolk::app {
namespace {

constexpr std::chrono::milliseconds kNodeLookEvery{100};
constexpr std::chrono::milliseconds kGatewayPumpEvery{20};
constexpr std::int64_t kWaitingWarningEveryUs = 10'000'000;

cluster::WorldSummary world_summary_of(const world::World& world, glm::ivec2 districts) {
  Outline outline = trace_outline(*world.mesh);
  cluster::WorldSummary world_summary{world::describe_for_clients(world),
                                      std::move(outline.points_cm),
                                      std::move(outline.ends_loop),
                                      {},
                                      districts};
  for (world::PlaceId place = 0; place < world.places.size(); ++place) {
    if (world.kind_of(place).event) world_summary.stages.push_back(place);
  }
  const glm::vec2 size_m = world_summary.layout().size_m();
  for (int axis = 0; axis < 2; ++axis) {
    if (districts[axis] == 1 || size_m[axis] >= cluster::kMapCellM) continue;
    throw cluster::ClusterError(
        fmt::format("--districts: each would be {:.0f} by {:.0f} m, and a side must be at least {} "
                    "m; use fewer",
                    size_m.x, size_m.y, cluster::kMapCellM));
  }
  return world_summary;
}

// Not of the mesh, nor of a policy that was learned here: another release may make those otherwise.
std::uint64_t hash_of_sources(const world::World& world, const world::LoadOptions& options) {
  StateStream out;
  if (!options.policy.file.empty()) (void)out.value(world.sources->policy);
  for (const auto& [path, bytes] : world.sources->files) (void)out.value(bytes);
  (void)out.value(std::array<std::uint64_t, 3>{world.npc_count(), world.seed,
                                               static_cast<std::uint64_t>(world.clock.start_s)});
  return out.drain_into(0);
}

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

class Node {
 public:
  Node(const ServeOptions& options, const ClusterOptions& cluster)
      : options_(options), cluster_(cluster) {}
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  // Each of these posts to the network's thread, which in turn reads them.
  ~Node() {
    shell_.stop_network();
    holdings_.reset();
    gateway_.reset();
  }

  absl::Status run() {
    if (absl::Status status = shell_.listen(); !status.ok()) return status;
    cluster::WorldPointer world = options_.load_world ? options_.load_world() : nullptr;
    if (options_.load_world && !world) {
      return absl::InvalidArgumentError("nothing was started: mend the world file");
    }
    world = join(std::move(world));
    for (const cluster::Backup& backup : member_->backups) log_info(describe_backup(backup));
    gateway_.emplace(*member_, shell_, metrics_, options_.player_speed_max_m_s);
    if (world)
      holdings_.emplace(*member_,
                        Holder::Setting{std::move(world), options_, shell_.security().has_keys()},
                        cluster_);
    shell_.network().post(
        [this] { shell_.network().repeat(kGatewayPumpEvery, [this] { pump(); }); });
    shell_.set_readiness_check([this] { return why_standing_still(); });
    const std::uint32_t districts = member_->world_summary.layout().count();
    shell_.open(gateway_->stream(), fmt::format("{} has {} district{}, in the cluster '{}'",
                                                member_->world_summary.info.name, districts,
                                                districts == 1 ? "" : "s", cluster_.name));
    while (!shell_.is_stopping()) {
      if (shell_.take_reload_request()) log_info("a cluster's world is not reloaded by SIGHUP");
      look();
      std::this_thread::sleep_for(kNodeLookEvery);
    }
    shell_.close_network();
    return holdings_ ? holdings_->release_all() : absl::OkStatus();
  }

 private:
  void wait_because(std::string_view cause) {
    if (waiting_warnings_.allows()) log_warning(fmt::format("waiting: {}", cause));
    std::this_thread::sleep_for(2 * kNodeLookEvery);
  }

  cluster::JoinRequest join_request_of(cluster::WorldPointer world) const {
    const std::uint64_t hash = hash_of_sources(*world, options_.load_options);
    return {
        std::move(world),
        hash,
        cluster_.districts,
        [this](const world::World& agreed) { return world_summary_of(agreed, cluster_.districts); },
        [this](cluster::WorldPointer former) {
          return options_.reload_world(std::move(former), {});
        },
        cluster_.may_change_world,
        cluster_.restore_backup};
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

  // Gives the world that the cluster runs, unless it is given none.
  cluster::WorldPointer join(cluster::WorldPointer world) {
    const std::optional<cluster::JoinRequest> join_request =
        world ? std::optional(join_request_of(std::move(world))) : std::nullopt;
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

  void look() {
    if (const bool connected = member_->nats->is_connected();
        connected_.exchange(connected) != connected) {
      connected ? log_info("NATS is back") : log_warning("NATS is away");
    }
    try {
      if (config_checks_.allows()) member_->check_config();
      if (holdings_) holdings_->look();
    } catch (const cluster::Unavailable& failure) {
      if (connected_ && waiting_warnings_.allows()) log_warning(failure.what());
    }
  }

  // From here on, the network's thread.

  std::optional<std::string> why_standing_still() const {
    if (!connected_) return "the town stands still: NATS is away";
    if (member_->cluster_status().live.none()) return "the town stands still: no district is heard";
    return std::nullopt;
  }

  void pump() {
    if (holdings_) gateway_->set_tick_strain(holdings_->record_ticks(metrics_));
    gateway_->pump();
  }

  std::string metrics_text() {
    std::vector<sim::Metric> measures;
    gateway_->measure(measures);
    if (holdings_) holdings_->measure(measures);
    return metrics_.text(member_->world_summary.info, gateway_->stream(), shell_.security(),
                         measures);
  }

  const ServeOptions& options_;
  const ClusterOptions& cluster_;
  Metrics metrics_{options_.load_world != nullptr};
  std::optional<cluster::Member> member_;
  std::optional<Gateway> gateway_;
  std::optional<Holdings> holdings_;
  Throttle waiting_warnings_{kWaitingWarningEveryUs};
  Throttle config_checks_{1'000'000};
  std::atomic<bool> connected_ = true;
  Shell shell_{options_, [this] { return metrics_text(); }};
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
