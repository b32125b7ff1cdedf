#pragma once

#include <vector>

#include "server/cluster/membership/member.h"
#include "server/cluster/replication/cell_subscriptions.h"
#include "server/cluster/replication/players.h"
#include "server/cluster/transport/inbox.h"
#include "server/stream/avatars/avatars.h"

namespace townsfolk::app {

// A gateway's avatars: those of its own clients and directors, those that it sees in its cells, and
// those whose clients are here while their director is at another gateway.
class GatewayPlayers {
 public:
  GatewayPlayers(cluster::Member& member, cluster::CellSubscriptions& cell_subscriptions,
                 stream::Avatars& avatars);

  // These two are what the stream asks for.
  void place(const proto::PlaceAvatar& avatar, proto::Tick now);
  void remove(proto::AvatarId avatar, proto::Tick now);
  cluster::Nats::Subscription watch(cluster::Cell cell);

  void read_inbox(proto::Tick now);
  // For the stream's changes of that tick.
  std::vector<proto::Command> take_commands(proto::Tick now);
  void publish(proto::Tick now);
  const cluster::PlayerPublisher& own() const { return own_; }

 private:
  enum class Kind : std::uint8_t { kInCell, kDirected, kLocalAvatars };

  std::string subject_of(cluster::Cell cell) const;
  void follow(const std::vector<proto::Command>& commands, proto::Tick now);

  cluster::Member& member_;
  cluster::CellSubscriptions& cell_subscriptions_;
  stream::Avatars& avatars_;
  cluster::PlayerPublisher own_;
  cluster::RemotePlayers seen_;
  cluster::RemotePlayers followed_;
  std::vector<proto::Command> commands_;
  proto::Tick local_avatars_sent_at_ = 0;

  cluster::Inbox<Kind> inbox_;
  cluster::Nats::Subscription directed_;
  // Only while a director places avatars here.
  cluster::Nats::Subscription local_avatars_;
};

}  // namespace townsfolk::app
