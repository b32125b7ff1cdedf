#include "server/cluster/membership/member.h"

#include <chrono>
#include <thread>

#include "server/cluster/lease/lease.h"
#include "server/cluster/transport/codec.h"
#include "server/cluster/transport/streams.h"
#include "server/net/transport/system.h"

namespace townsfolk::cluster {
namespace {

// Every running holder sends a heartbeat within this time.
constexpr std::int64_t kListenFirstUs = 300'000;

}  // namespace

Member::Member(std::unique_ptr<Nats> for_updates, std::unique_ptr<Nats> for_store,
               std::string cluster)
    : nats(std::move(for_updates)),
      store(std::move(for_store)),
      subjects(std::move(cluster)),
      membership(net::now_us()),
      listening_since_us_(net::now_us()),
      heartbeats_(nats->subscribe(subjects.of("pulse"),
                                  [this](std::string_view bytes) { hear_heartbeat(bytes); })) {}

void Member::hear_heartbeat(std::string_view bytes) {
  if (format_of(bytes) != kClusterFormat) {
    other_format_heard_at_us_ = net::now_us();
  } else if (const auto heartbeat = try_decode<Heartbeat>(bytes)) {
    membership.hear(*heartbeat, net::now_us());
  }
  if (const std::lock_guard lock(listener_mutex_); listener_) listener_();
}

void Member::listen_for_holders() const {
  std::this_thread::sleep_for(
      std::chrono::microseconds(listening_since_us_ + kListenFirstUs - net::now_us()));
  if (net::now_us() - other_format_heard_at_us_ >= Membership::kSilenceUs) return;
  throw ClusterError(
      "the cluster runs another release, whose messages this one cannot read: stop all its "
      "servers, and then start the new ones");
}

WorldPointer Member::join_as_server(const JoinRequest& join_request,
                                    const StreamSettings& settings) {
  open_streams(*store, subjects, settings);
  listen_for_holders();
  const bool running = membership.cluster_status(sim::kDistrictsMax, net::now_us()).live.any();
  JoinResult joined = create_or_join(archive, subjects, join_request, running);
  config = std::move(joined.config);
  world_summary = std::move(joined.world_summary);
  backups = std::move(joined.backups);
  finish_joining();
  return joined.world;
}

void Member::join_as_gateway() {
  listen_for_holders();
  const std::optional<ClusterConfig> found = read_config(archive, subjects);
  if (!found || membership.cluster_status(sim::kDistrictsMax, net::now_us()).live.none()) {
    throw Unavailable("no `townsfolk serve` runs in the cluster '" + subjects.cluster() + "'");
  }
  config = *found;
  world_summary = read_world_summary(archive, subjects, config);
  finish_joining();
}

// After a stop, the clock continues from the latest time that any holder stored.
void Member::finish_joining() {
  membership.clock().hear(config.town_clock.set_at * Clock::kUsPerTick, net::now_us());
  membership.hear(config.town_clock);
  for (DistrictId district = 0; district < world_summary.layout().count(); ++district) {
    const Lease lease = read_lease(archive, subjects, district).lease;
    membership.clock().hear(lease.clock_us, net::now_us());
    membership.hear(lease.town_clock);
  }
  number = take_number(archive, subjects);
}

void Member::check_config() {
  if (nats->is_closed() || store->is_closed()) {
    throw ClusterError("NATS has closed the connection for good: check the credentials");
  }
  const std::optional<ClusterConfig> found = read_config(archive, subjects);
  if (!found) {
    throw ClusterError(
        "JetStream no longer has the cluster's streams: give nats-server a lasting --store_dir");
  }
  if (*found != config) {
    throw ClusterError(
        "the cluster has been founded again, or has another world or release: start this process "
        "again");
  }
  keep_number_taken(archive, subjects, number);
}

void Member::on_heartbeat(std::function<void()> listener) {
  const std::lock_guard lock(listener_mutex_);
  listener_ = std::move(listener);
}

ClusterStatus Member::cluster_status() const {
  return membership.cluster_status(world_summary.layout().count(), net::now_us());
}
std::int64_t Member::clock_us() const { return membership.clock().clock_us(net::now_us()); }

}  // namespace townsfolk::cluster
