#pragma once

#include <optional>

#include "server/app/outline.h"
#include "server/cluster/member.h"
#include "server/cluster/mosaic.h"
#include "server/cluster/switchboard.h"
#include "server/stream/stream.h"

namespace townsfolk::app {

// Answers a gateway's clients' requests, or passes them to the districts.
class GatewayDesk {
 public:
  // It reads all that it is given as they change.
  GatewayDesk(cluster::Member& member, stream::Stream& stream, const cluster::PlayerPost& players,
              const cluster::Mosaic& mosaic, const cluster::Standing& standing);

  void take(const stream::Asker& asker, const v1::Request& request);
  void take(const proto::Order& order);
  void hear(const cluster::Replies& replies) { switchboard_.hear(replies); }
  // Sends what it has for the districts, and for the clients.
  void advance(proto::Tick now);

 private:
  v1::Answer status() const;
  void send(cluster::DistrictId district, std::vector<cluster::Ask> asks);
  void answer(std::uint64_t asker, v1::Answer given);

  cluster::Member& member_;
  stream::Stream& stream_;
  const cluster::Standing& standing_;
  const Outline outline_;
  cluster::Switchboard switchboard_;
  proto::Tick now_ = 0;
  // These are renewed once a second, however many ask.
  proto::Tick second_began_at_ = 0;
  std::uint64_t bytes_sent_before_ = 0;
  float sent_bytes_per_second_ = 0;
  std::optional<v1::Answer> density_;
  // The first has been passed on, and the rest share its answer.
  std::vector<stream::Asker> density_askers_;
};

}  // namespace townsfolk::app
