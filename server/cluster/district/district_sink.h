#pragma once

#include "server/cluster/district/district_requests.h"
#include "server/cluster/replication/cell_watchers.h"

namespace townsfolk::cluster {

// The sink of a district. It publishes each round on NATS: cell updates, a heartbeat and replies
// for the gateways, and the NPCs near the border for the neighbouring districts.
class DistrictSink final : public host::Sink {
 public:
  DistrictSink(const DistrictContext& context, CellFeed& feed, CellWatchers& watchers,
               DistrictRequests& requests)
      : context_(context), feed_(feed), watchers_(watchers), requests_(requests) {}

  void publish(host::RoundOutput output) override;

 private:
  void send_heartbeat(const host::RoundOutput& output);
  void share_town_values();
  void update_neighbours();

  const DistrictContext& context_;
  Nats& nats_ = *context_.member.nats;
  const Subjects& subjects_ = context_.member.subjects;
  CellFeed& feed_;
  CellWatchers& watchers_;
  DistrictRequests& requests_;
  Heartbeat heartbeat_{
      .district = context_.area.id, .epoch = context_.epoch, .guarded = context_.settings.has_keys};
  proto::Tick values_sent_at_ = 0;
  proto::Tick border_sent_at_ = 0;
  proto::Tick full_places_sent_at_ = 0;
};

}  // namespace townsfolk::cluster
