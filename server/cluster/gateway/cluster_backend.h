#pragma once

#include "server/cluster/membership/member.h"
#include "server/cluster/replication/cell_merger.h"
#include "server/cluster/requests/request_router.h"
#include "server/host/clients/request_handler.h"

namespace townsfolk::cluster {

// Connects a gateway's RequestHandler to the districts, through a RequestRouter.
class ClusterBackend final : public host::TownBackend {
 public:
  // It keeps references to all its arguments, and reads them as they change.
  ClusterBackend(Member& member, host::RequestHandler& handler, const PlayerPublisher& players,
                 const CellMerger& merger, const ClusterStatus& status, const proto::Tick& now);

  const host::Outline& outline() const override { return outline_; }
  void write_status(v1::Status& status) const override;
  void submit(std::uint64_t ticket, const v1::Request& request) override;
  void submit(const proto::Order& order);

  void receive(const ReplyBatch& replies) { router_.hear(replies); }
  // Sends the requests that can be sent, and refuses those that have waited too long.
  void advance();

 private:
  void send(DistrictId district, std::vector<ForwardedRequest> requests);

  Member& member_;
  host::RequestHandler& handler_;
  const ClusterStatus& status_;
  const proto::Tick& now_;
  const host::Outline outline_;
  RequestRouter router_;
};

}  // namespace townsfolk::cluster
