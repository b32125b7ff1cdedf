#pragma once

#include <absl/container/btree_map.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "proto/commands.h"
#include "server/cluster/config/cluster_config.h"
#include "server/cluster/proto/messages.pb.h"

// Carries players' avatars from their gateway to the holders and the other gateways. Each avatar is
// sent again while it exists, and is forgotten when that stops. So a lost message needs no repair.
// Spectators are not sent.
namespace townsfolk::cluster {

struct PlayerReport {
  proto::PlaceAvatar avatar;
  // The time by the cluster's clock. A repeated report keeps its time. If two gateways report one
  // avatar, the later report is used.
  std::int64_t made_at_us = 0;
  bool removed = false;
};

// One gateway's reports for one cell or for one other gateway.
struct PlayerUpdate {
  std::uint64_t gateway = 0;
  std::vector<PlayerReport> reports;

  using Proto = pb::PlayerUpdate;
};

void map_fields(PlayerUpdate& value, pb::PlayerUpdate& message, Mapping mapping);

// The avatars whose own clients are connected to one gateway. A director may move them through
// another gateway.
struct LocalAvatars {
  std::uint64_t gateway = 0;
  std::vector<proto::AvatarId> avatars;

  using Proto = pb::LocalAvatars;
};

void map_fields(LocalAvatars& value, pb::LocalAvatars& message, Mapping mapping);

// Publishes the players that are moved through one gateway.
class PlayerPublisher {
 public:
  // Who moves an avatar: its own client here, a director here, or a director at another gateway.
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
  // Returns null unless the avatar is one of this gateway's players.
  const proto::PlaceAvatar* find(proto::AvatarId avatar) const;
  // Sends the reports that have changed, and those that are due to be repeated.
  void publish(proto::Tick now, const Senders& send);

 private:
  struct Entry {
    PlayerReport report;
    Mover mover = Mover::kClient;
    // The cell of the last report that was sent.
    std::optional<Cell> cell;
    proto::Tick sent_at = 0;
    bool changed = false;
    // The gateway of the avatar's own client.
    std::uint64_t client_gateway = 0;
    // That gateway gets the reports until this tick.
    proto::Tick client_gateway_until = 0;
  };

  Entry& change(proto::AvatarId avatar);

  stream::CellGrid grid_;
  std::uint64_t gateway_;
  absl::btree_map<proto::AvatarId, Entry> players_;
  std::vector<proto::AvatarId> changed_;
  proto::Tick repeated_at_ = 0;
};

// Turns other gateways' reports of their players into commands.
class RemotePlayers {
 public:
  using Filter = std::function<bool(const proto::PlaceAvatar&)>;

  // A player who is not `wanted` is treated as removed.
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
