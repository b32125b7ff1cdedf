#pragma once

#include <optional>

#include "server/cluster/district/district_requests.h"

namespace townsfolk::cluster {

// The store of a district. It writes orders, hand-overs, the town's clock and checkpoints to
// JetStream, and holds back the reply to a durable request until that is written.
class DistrictStore final : public host::Store {
 public:
  DistrictStore(DistrictContext& context, DistrictRequests& requests)
      : context_(context), requests_(requests) {}

  // Call once the district is restored. The first capture waits for fresh memory.
  void prepare() { context_.simulation().capture(/*has_records=*/false); }
  void commit(host::RoundOutput& output) override;
  void end_round(const sim::Simulation& town, host::Pace pace) override;
  // Starts a checkpoint. Call it between two rounds, while no other checkpoint is being taken.
  void checkpoint();

 private:
  bool log_order(const v1::Order& order, const v1::Done& done, LogBatch& log) const;
  void hand_over(LogBatch& log);
  void store_town_clock(host::Pace pace, bool was_set);

  DistrictContext& context_;
  DistrictRequests& requests_;
  RepliesByGateway held_;
  std::optional<proto::Tick> checkpoint_due_;
};

}  // namespace townsfolk::cluster
