#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <map>
#include <vector>

#include "server/app/paced_town.h"
#include "server/cluster/persistence/jetstream_worker.h"
#include "server/cluster/replication/cell_feed.h"
#include "server/cluster/requests/batches.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::app {

// Carries out what gateways ask of one district, and sees that an order which lasts is in the log
// before it is answered.
class HolderDesk {
 public:
  HolderDesk(cluster::Member& member, cluster::DistrictId district, PacedTown& town,
             const cluster::CellFeed& feed)
      : member_(member), district_(district), town_(town), feed_(feed) {}

  // Before the tick. It adds the orders to `commands`.
  void take(const cluster::RequestBatch& asks, const cluster::ClusterStatus& cluster_status,
            proto::Tick now, std::vector<proto::Command>& commands);
  // Whether a request since the last call has set the pace or the calendar.
  bool take_town_clock_change() { return std::exchange(town_clock_changed_, false); }
  // After it, and before anybody leaves.
  void note_outcomes(std::span<const proto::Outcome> outcomes, cluster::LogBatch& log_entries);
  void note_departure(const sim::Traveller& traveller, proto::Tick now);
  // Once the tick's log entries have been given to the worker.
  void send_replies(cluster::JetStreamWorker& worker, proto::Tick now);

 private:
  using Presence = cluster::Reply::Presence;
  using ByGateway = std::map<std::uint64_t, std::vector<cluster::Reply>>;
  struct Obeying {
    std::uint64_t gateway = 0;
    cluster::Reply reply;
    std::shared_ptr<const v1::Order> order;
  };

  struct Departure {
    proto::NpcId id = 0;
    proto::Tick at = 0;
    std::string name;
  };

  Presence presence_of(proto::NpcId id) const;
  // Whether an NPC of that name has lately left, or waits to come in.
  bool is_on_its_way(const std::string& name) const;
  void take_order(std::uint64_t gateway, cluster::Reply reply, v1::Order order,
                  const cluster::ClusterStatus& cluster_status,
                  std::vector<proto::Command>& commands);
  // False if none that it names is here.
  bool keep_those_here(v1::FindNpcs& order, cluster::Reply& reply) const;
  v1::Answer carry_out_here(const v1::Request& request, proto::Tick now, cluster::Reply& reply);

  cluster::Member& member_;
  const cluster::DistrictId district_;
  PacedTown& town_;
  const cluster::CellFeed& feed_;
  // An order's ticket is its index here, from 1.
  std::vector<Obeying> obeying_;
  ByGateway replies_;
  ByGateway replies_once_written_;
  std::uint32_t spawning_ = 0;
  bool town_clock_changed_ = false;
  // Those who have lately left, and when; and the same in order.
  absl::flat_hash_map<proto::NpcId, proto::Tick> departed_;
  std::deque<Departure> departures_;
};

}  // namespace townsfolk::app
