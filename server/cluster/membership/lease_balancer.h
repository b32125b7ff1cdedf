#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "server/cluster/lease/lease.h"
#include "server/cluster/membership/member.h"
#include "server/cluster/transport/inbox.h"

namespace townsfolk::cluster {

// Decides which leases one server takes and gives up, so that every district has a holder and the
// servers hold about equally many. A lease has expired when its holder is silent, and this server
// has seen its record unchanged for the whole term. The server measures that by its own clock, and
// must be connected to NATS all the time.
class LeaseBalancer {
 public:
  struct Claim {
    DistrictId district = 0;
    LeaseEntry entry;
    std::int64_t at_us = 0;
  };

  LeaseBalancer(Member& member, std::int64_t term_ms, std::uint32_t hold_max);

  // Claims at most one expired lease. Call it a few times a second. May throw Unavailable and
  // ClusterError.
  std::optional<Claim> look(sim::DistrictSet held);
  // Whether the last look() found that another server should take one of this server's districts.
  bool holds_too_many() const { return holds_too_many_; }

 private:
  struct SeenLease {
    std::uint64_t sequence = 0;
    std::int64_t since_us = 0;
  };

  // Publishes this server's load. Returns the fewest districts held by another server that could
  // hold more.
  std::optional<std::uint32_t> exchange_loads(std::uint32_t held, std::int64_t now_us);
  std::optional<Claim> claim_if_expired(DistrictId district, bool let_others_first);

  Member& member_;
  const std::int64_t term_ms_;
  const std::uint32_t hold_max_;
  Inbox<int> inbox_;
  Nats::Subscription loads_subscription_;
  // The other servers' loads, each with the time when it was heard.
  std::map<std::uint64_t, std::pair<pb::ServerLoad, std::int64_t>> loads_;
  std::int64_t started_at_us_;
  std::int64_t all_live_since_us_;
  std::uint64_t reconnects_ = 0;
  std::vector<std::optional<SeenLease>> seen_leases_;
  bool holds_too_many_ = false;
};

}  // namespace townsfolk::cluster
