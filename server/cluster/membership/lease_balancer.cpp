#include "server/cluster/membership/lease_balancer.h"

#include <algorithm>

#include "server/net/transport/system.h"

namespace townsfolk::cluster {
namespace {

constexpr std::int64_t kLoadLastsUs = 1'500'000;
// A new server waits this long, to hear the other servers' loads.
constexpr std::int64_t kHearOthersUs = 300'000;
// A lease is read only if its holder has not confirmed it in a heartbeat for this long.
constexpr std::int64_t kHeartbeatOverdueUs = 200'000;
constexpr std::int64_t kOthersFirstUs = 2'000'000;
constexpr std::int64_t kSettledUs = 2'000'000;

}  // namespace

LeaseBalancer::LeaseBalancer(Member& member, std::int64_t term_ms, std::uint32_t hold_max)
    : member_(member),
      term_ms_(term_ms),
      hold_max_(hold_max),
      loads_subscription_(member.nats->subscribe(member.subjects.of("load"), inbox_.handler(0))),
      started_at_us_(net::now_us()),
      all_live_since_us_(started_at_us_),
      seen_leases_(member.world_summary.layout().count()) {}

std::optional<std::uint32_t> LeaseBalancer::exchange_loads(std::uint32_t held,
                                                           std::int64_t now_us) {
  pb::ServerLoad own;
  own.set_server(member_.number);
  own.set_held(held);
  own.set_hold_max(hold_max_);
  member_.nats->publish(member_.subjects.of("load"), encode(own));
  for (const auto& message : inbox_.take_all()) {
    const auto load = try_decode<pb::ServerLoad>(message.bytes);
    if (load) loads_[load->server()] = {*load, now_us};
  }
  loads_.erase(member_.number);
  std::erase_if(loads_, [&](const auto& one) { return now_us - one.second.second > kLoadLastsUs; });
  std::optional<std::uint32_t> fewest;
  for (const auto& [server, heard] : loads_) {
    const std::uint32_t theirs = heard.first.held();
    if (theirs < heard.first.hold_max()) fewest = std::min(theirs, fewest.value_or(theirs));
  }
  return fewest;
}

std::optional<LeaseBalancer::Claim> LeaseBalancer::claim_if_expired(DistrictId district,
                                                                    bool let_others_first) {
  const std::int64_t asked_at_us = net::now_us();
  LeaseEntry seen = read_lease(member_.archive, member_.subjects, district);
  std::optional<SeenLease>& first_seen = seen_leases_[district];
  if (!first_seen || first_seen->sequence != seen.sequence)
    first_seen = {seen.sequence, net::now_us()};
  const std::int64_t wait_us = seen.lease.term_ms * 1000 + (let_others_first ? kOthersFirstUs : 0);
  if (wait_us > 0 && asked_at_us - first_seen->since_us < wait_us) return std::nullopt;
  // A holder that is heard but cannot renew has trouble with JetStream, such as a full disk. A new
  // holder would have the same trouble, and could not show the district in that time.
  const bool was_given_up = seen.sequence > 0 && seen.lease.term_ms == 0;
  if (!was_given_up && member_.cluster_status().live[district]) return std::nullopt;
  auto claimed =
      claim_lease(member_.archive, member_.subjects, district, std::move(seen), term_ms_);
  if (!claimed) return std::nullopt;
  return Claim{district, *std::move(claimed), asked_at_us};
}

std::optional<LeaseBalancer::Claim> LeaseBalancer::look(sim::DistrictSet held) {
  const std::int64_t now_us = net::now_us();
  const auto count = static_cast<std::uint32_t>(held.count());
  const std::optional<std::uint32_t> fewest = exchange_loads(count, now_us);
  if (!member_.cluster_status().all_live()) all_live_since_us_ = now_us;
  holds_too_many_ = fewest && *fewest + 1 < count && now_us - all_live_since_us_ > kSettledUs;
  if (now_us - started_at_us_ < kHearOthersUs) return std::nullopt;

  // No holder could renew while NATS was unreachable, so each gets its whole term again.
  const auto forget_seen_leases = [this] { std::ranges::fill(seen_leases_, std::nullopt); };
  const std::uint64_t reconnects = member_.store->reconnects();
  if (std::exchange(reconnects_, reconnects) != reconnects) forget_seen_leases();
  try {
    for (DistrictId district = 0; district < seen_leases_.size(); ++district) {
      if (held[district] || count >= hold_max_ ||
          now_us - member_.membership.sure_at_us(district) < kHeartbeatOverdueUs) {
        seen_leases_[district].reset();
      } else if (auto claim = claim_if_expired(district, fewest && *fewest < count)) {
        return claim;
      }
    }
  } catch (const Unavailable&) {
    forget_seen_leases();
    throw;
  }
  return std::nullopt;
}

}  // namespace townsfolk::cluster
