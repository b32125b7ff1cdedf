#pragma once

#include <vector>

#include "server/cluster/membership/member.h"
#include "server/cluster/replication/cell_subscriptions.h"
#include "server/cluster/replication/players.h"
#include "server/cluster/transport/inbox.h"
#include "server/stream/avatars/avatars.h"

namespace townsfolk::cluster {

// Keeps track of three kinds of avatar for a gateway: those of its own clients and directors, those
// that it sees in its cells, and those whose client is here while their director is elsewhere.
class GatewayAvatars {
 public:
  GatewayAvatars(Member& member, CellSubscriptions& cell_subscriptions, stream::Avatars& avatars);

  // Carries out the stream's PlaceAvatar command.
  void place(const proto::PlaceAvatar& avatar, proto::Tick now);
  // Carries out the stream's RemoveAvatar command.
  void remove(proto::AvatarId avatar, proto::Tick now);
  // Subscribes to the avatars that other gateways have in this cell.
  Nats::Subscription watch(Cell cell);

  void read_inbox(proto::Tick now);
  // Returns the avatar commands for the stream's changes of this tick.
  std::vector<proto::Command> take_commands(proto::Tick now);
  void publish(proto::Tick now);
  const PlayerPublisher& own() const { return own_; }

 private:
  enum class Kind : std::uint8_t { kInCell, kDirected, kLocalAvatars };

  std::string subject_of(Cell cell) const;
  void follow(const std::vector<proto::Command>& commands, proto::Tick now);

  Member& member_;
  CellSubscriptions& cell_subscriptions_;
  stream::Avatars& avatars_;
  PlayerPublisher own_;
  RemotePlayers seen_;
  RemotePlayers followed_;
  std::vector<proto::Command> commands_;
  proto::Tick local_avatars_sent_at_ = 0;

  Inbox<Kind> inbox_;
  Nats::Subscription directed_;
  // Null unless a director places avatars through this gateway.
  Nats::Subscription local_avatars_;
};

}  // namespace townsfolk::cluster
