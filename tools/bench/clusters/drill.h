#pragma once

#include <functional>
#include <map>
#include <string>

#include "tools/bench/clusters/audience.h"
#include "tools/bench/clusters/border_load.h"
#include "tools/bench/clusters/bots.h"
#include "tools/bench/clusters/census.h"

namespace townsfolk::bench {

struct Recovery {
  // The time from the fault until the cluster is steady, NPCs cross, and every spectator verifies
  // with no mismatch.
  double seconds = 0;
  // The spectators' lost connections in that time.
  int drops = 0;
  std::uint64_t mismatches = 0;
  Census census;
};

// Two holders, a standby and two gateways under load, and the faults that they must outlive. Each
// fault leaves the cluster ready for another, and throws, with the logs, if it never recovers.
class Drill {
 public:
  explicit Drill(const BorderLoad& load);

  Recovery kill_gateway();
  Recovery kill_holder();
  Recovery kill_nats(double away_s);
  // Freezes a holder, and waits until another server has its district.
  Recovery freeze_holder();
  // Wakes the holder that freeze_holder() froze.
  Recovery wake_holder();

  // The bots do not reconnect, so they are all on the gateway that is spared.
  std::map<std::string, double> finish_bots() { return bots_->finish(); }

 private:
  Recovery recover_from(const std::function<void()>& fault);

  NpcIds everyone_;
  Cluster cluster_;
  std::optional<Bots> bots_;
  std::optional<Audience> audience_;
  RunningServer* frozen_ = nullptr;
  double fenced_before_ = 0;
};

}  // namespace townsfolk::bench
