#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "server/cluster/lease/lease.h"
#include "server/cluster/membership/member.h"
#include "server/cluster/transport/inbox.h"

namespace townsfolk::cluster {

// Decides, for one server, which leases to take and which to give up, so that every district has a
// holder and the servers have about as many each. A lease has lapsed when this server has seen its
// record stand for the whole term, by its own clock, with NATS there all the while, and its holder
// is silent.
class LeaseBalancer {
 public:
  struct Claim {
    DistrictId district = 0;
    LeaseEntry entry;
    std::int64_t at_us = 0;
  };

  LeaseBalancer(Member& member, std::int64_t term_ms, std::uint32_t hold_max);

  // Call it a few times a second. It may throw Unavailable and ClusterError.
  std::optional<Claim> look(sim::DistrictSet held);
  // As of the last look: whether another server should have one of this one's districts.
  bool holds_too_many() const { return holds_too_many_; }

 private:
  struct Sighting {
    std::uint64_t sequence = 0;
    std::int64_t since_us = 0;
  };

  // The fewest that any other server holds which could hold more.
  std::optional<std::uint32_t> exchange_loads(std::uint32_t held, std::int64_t now_us);
  std::optional<Claim> claim_if_lapsed(DistrictId district, bool let_others_first);

  Member& member_;
  const std::int64_t term_ms_;
  const std::uint32_t hold_max_;
  Inbox<int> inbox_;
  Nats::Subscription loads_subscription_;
  // Each with when it was heard.
  std::map<std::uint64_t, std::pair<pb::ServerLoad, std::int64_t>> loads_;
  std::int64_t started_at_us_;
  std::int64_t all_live_since_us_;
  std::uint64_t reconnects_ = 0;
  std::vector<std::optional<Sighting>> sightings_;
  bool holds_too_many_ = false;
};

}  // namespace townsfolk::cluster
