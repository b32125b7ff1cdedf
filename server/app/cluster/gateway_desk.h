#pragma once

#include <optional>

#include "server/app/outline.h"
#include "server/cluster/membership/member.h"
#include "server/cluster/replication/cell_merger.h"
#include "server/cluster/requests/request_router.h"
#include "server/stream/stream.h"

namespace townsfolk::app {

// Answers a gateway's clients' requests, or passes them to the districts.
class GatewayDesk {
 public:
  // It reads all that it is given as they change.
  GatewayDesk(cluster::Member& member, stream::Stream& stream,
              const cluster::PlayerPublisher& players, const cluster::CellMerger& merger,
              const cluster::ClusterStatus& cluster_status);

  void take(const stream::RequestTicket& asker, const v1::Request& request);
  void take(const proto::Order& order);
  void hear(const cluster::ReplyBatch& replies) { router_.hear(replies); }
  // Sends what it has for the districts, and for the clients.
  void advance(proto::Tick now);

 private:
  v1::Answer status() const;
  void send(cluster::DistrictId district, std::vector<cluster::ForwardedRequest> asks);
  void answer(std::uint64_t asker, v1::Answer given);

  cluster::Member& member_;
  stream::Stream& stream_;
  const cluster::ClusterStatus& cluster_status_;
  const Outline outline_;
  cluster::RequestRouter router_;
  proto::Tick now_ = 0;
  // These are renewed once a second, however many ask.
  proto::Tick second_began_at_ = 0;
  std::uint64_t bytes_sent_before_ = 0;
  float sent_bytes_per_second_ = 0;
  std::optional<v1::Answer> density_;
  // The first has been passed on, and the rest share its answer.
  std::vector<stream::RequestTicket> density_askers_;
};

}  // namespace townsfolk::app
