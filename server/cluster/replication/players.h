#pragma once

#include <absl/container/btree_map.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "proto/commands.h"
#include "server/cluster/config/cluster_config.h"
#include "server/cluster/proto/messages.pb.h"

// Players' avatars, from their gateway to the holders and the other gateways. Each is repeated
// while it lasts and forgotten when it is not, so nothing needs mending. Spectators are not sent.
namespace townsfolk::cluster {

struct PlayerReport {
  proto::PlaceAvatar avatar;
  // By the cluster's clock, and the same for a repeat. Of two gateways' reports, the later holds.
  std::int64_t made_at_us = 0;
  bool removed = false;
};

// Of one gateway, for one cell or one other gateway.
struct PlayerUpdate {
  std::uint64_t gateway = 0;
  std::vector<PlayerReport> reports;

  using Proto = pb::PlayerUpdate;
};

void map_fields(PlayerUpdate& value, pb::PlayerUpdate& message, Mapping mapping);

// The avatars whose own clients are at one gateway. A director may be placing them at another.
struct LocalAvatars {
  std::uint64_t gateway = 0;
  std::vector<proto::AvatarId> avatars;

  using Proto = pb::LocalAvatars;
};

void map_fields(LocalAvatars& value, pb::LocalAvatars& message, Mapping mapping);

class PlayerPublisher {
 public:
  // Who moves it: its own client here, a director here, or a director at another gateway.
  enum class Mover : std::uint8_t { kClient, kDirector, kAfar };
  struct Senders {
    std::function<void(Cell, const PlayerUpdate&)> to_cell;
    std::function<void(std::uint64_t gateway, const PlayerUpdate&)> to_gateway;
  };

  PlayerPublisher(const stream::CellGrid& grid, std::uint64_t gateway)
      : grid_(grid), gateway_(gateway) {}

  void place(const proto::PlaceAvatar& avatar, Mover mover, std::int64_t clock_us);
  void remove(proto::AvatarId avatar);
  void hear(const LocalAvatars& local_avatars, proto::Tick now);
  // Null unless it is one of this gateway's players.
  const proto::PlaceAvatar* find(proto::AvatarId avatar) const;
  // What has changed, and what is due to be repeated.
  void publish(proto::Tick now, const Senders& send);

 private:
  struct Entry {
    PlayerReport report;
    Mover mover = Mover::kClient;
    // Of the last that was sent.
    std::optional<Cell> cell;
    proto::Tick sent_at = 0;
    bool changed = false;
    // The gateway of its own client, which is told until that tick.
    std::uint64_t seated_at = 0;
    proto::Tick seated_until = 0;
  };

  Entry& change(proto::AvatarId avatar);

  stream::CellGrid grid_;
  std::uint64_t gateway_;
  absl::btree_map<proto::AvatarId, Entry> players_;
  std::vector<proto::AvatarId> changed_;
  proto::Tick repeated_at_ = 0;
};

// The players that others have told of, as commands.
class RemotePlayers {
 public:
  using Filter = std::function<bool(const proto::PlaceAvatar&)>;

  // One that is not `wanted` is as good as removed.
  void hear(const PlayerUpdate& update, proto::Tick now, const Filter& wanted,
            std::vector<proto::Command>& commands);
  void forget(proto::AvatarId avatar, std::vector<proto::Command>& commands);
  void forget_expired(proto::Tick now, std::vector<proto::Command>& commands);

 private:
  struct Heard {
    std::uint64_t gateway = 0;
    std::int64_t made_at_us = 0;
    proto::Tick at = 0;
  };

  absl::btree_map<proto::AvatarId, Heard> players_;
  proto::Tick reviewed_at_ = 0;
};

}  // namespace townsfolk::cluster
