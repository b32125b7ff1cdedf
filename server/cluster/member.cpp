#include "server/cluster/member.h"

#include <chrono>
#include <thread>

#include "server/cluster/codec.h"
#include "server/cluster/lease.h"
#include "server/cluster/streams.h"
#include "server/net/system.h"

namespace townsfolk::cluster {
namespace {

// Long enough to hear any district that is running.
constexpr std::int64_t kListenFirstUs = 300'000;

}  // namespace

Member::Member(std::unique_ptr<Nats> for_news, std::unique_ptr<Nats> for_store, std::string cluster)
    : nats(std::move(for_news)),
      store(std::move(for_store)),
      subjects(std::move(cluster)),
      roll(net::now_us()),
      listening_since_us_(net::now_us()),
      pulses_(nats->subscribe(subjects.of("pulse"), [this](std::string_view bytes) {
        if (const auto pulse = try_decode<Pulse>(bytes)) roll.hear(*pulse, net::now_us());
        if (const std::lock_guard lock(listener_mutex_); listener_) listener_();
      })) {}

WorldPointer Member::join_as_server(const Offer& offer, const StreamSettings& settings) {
  open_streams(*store, subjects, settings);
  std::this_thread::sleep_for(
      std::chrono::microseconds(listening_since_us_ + kListenFirstUs - net::now_us()));
  const bool running = roll.standing(sim::kDistrictsMax, net::now_us()).live.any();
  Founded founded = found_or_join(archive, subjects, offer, running);
  charter = std::move(founded.charter);
  atlas = std::move(founded.atlas);
  backups = std::move(founded.backups);
  finish_joining();
  return founded.world;
}

void Member::join_as_gateway() {
  const std::optional<Charter> found = read_charter(archive, subjects);
  if (!found || roll.standing(sim::kDistrictsMax, net::now_us()).live.none()) {
    throw Unavailable("no `townsfolk serve` runs in the cluster '" + subjects.cluster() + "'");
  }
  charter = *found;
  atlas = read_atlas(archive, subjects, charter);
  finish_joining();
}

// After a stop, the clock goes on from the latest that any holder wrote down.
void Member::finish_joining() {
  roll.clock().hear(charter.tempo.set_at * Clock::kUsPerTick, net::now_us());
  roll.hear(charter.tempo);
  for (DistrictId district = 0; district < atlas.layout().count(); ++district) {
    const Lease lease = read_lease(archive, subjects, district).lease;
    roll.clock().hear(lease.clock_us, net::now_us());
    roll.hear(lease.tempo);
  }
  number = take_number(archive, subjects);
}

void Member::check_charter() {
  if (nats->is_closed() || store->is_closed()) {
    throw ClusterError("NATS has closed the connection for good: check the credentials");
  }
  const std::optional<Charter> found = read_charter(archive, subjects);
  if (!found) {
    throw ClusterError(
        "JetStream no longer has the cluster's streams: give nats-server a lasting --store_dir");
  }
  if (*found != charter) {
    throw ClusterError(
        "the cluster has been founded again, or has another world or release: start this process "
        "again");
  }
  keep_number_taken(archive, subjects, number);
}

void Member::on_pulse(std::function<void()> listener) {
  const std::lock_guard lock(listener_mutex_);
  listener_ = std::move(listener);
}

Standing Member::standing() const { return roll.standing(atlas.layout().count(), net::now_us()); }
std::int64_t Member::clock_us() const { return roll.clock().clock_us(net::now_us()); }

}  // namespace townsfolk::cluster
