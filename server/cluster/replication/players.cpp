#include "server/cluster/replication/players.h"

#include <algorithm>

#include "server/cluster/transport/field_mapping.h"

namespace townsfolk::cluster {
namespace {

constexpr proto::Tick kPlayerReviewTicks = 5;
constexpr proto::Tick kPlayerRepeatTicks = 15;
constexpr proto::Tick kPlayerLastsTicks = 60;
constexpr std::size_t kReportsPerMessageMax = kMessageBytesMax / sizeof(PlayerReport);

}  // namespace

static void map_fields(std::vector<PlayerReport>& value, pb::PlayerColumns& message,
                       Mapping mapping) {
  constexpr float kCoordinateMaxM = 2 * nav::kLevelExtentMaxM;
  TOWNSFOLK_MAP_COLUMN(avatar, item.avatar.avatar);
  TOWNSFOLK_MAP_COLUMN(position, item.avatar.position);
  TOWNSFOLK_MAP_COLUMN(velocity_m_s, item.avatar.velocity_m_s);
  TOWNSFOLK_MAP_COLUMN(facing, item.avatar.facing);
  TOWNSFOLK_MAP_COLUMN(view_range_m, item.avatar.view_range_m);
  TOWNSFOLK_MAP_COLUMN(made_at_us, item.made_at_us);
  TOWNSFOLK_MAP_COLUMN(removed, item.removed);
  for (const PlayerReport& report : value) {
    const proto::PlaceAvatar& player = report.avatar;
    check_position(player.position, mapping, kCoordinateMaxM);
    check_position(player.velocity_m_s, mapping, kCoordinateMaxM);
    mapping.require(player.avatar != proto::kNoAvatar, "a player's id");
    mapping.require(std::isfinite(player.facing.x) && std::isfinite(player.facing.y),
                    "a player's facing");
    mapping.require(player.view_range_m >= 0 && player.view_range_m <= proto::kViewRangeMaxM,
                    "a player's view range");
  }
}

void map_fields(PlayerUpdate& value, pb::PlayerUpdate& message, Mapping mapping) {
  TOWNSFOLK_MAP(gateway, reports);
}

void map_fields(LocalAvatars& value, pb::LocalAvatars& message, Mapping mapping) {
  TOWNSFOLK_MAP(gateway, avatars);
}

PlayerPublisher::Entry& PlayerPublisher::change(proto::AvatarId avatar) {
  Entry& entry = players_[avatar];
  if (!std::exchange(entry.changed, true)) changed_.push_back(avatar);
  return entry;
}

void PlayerPublisher::place(const proto::PlaceAvatar& avatar, Mover mover, std::int64_t clock_us) {
  Entry& entry = change(avatar.avatar);
  entry.report = {avatar, std::max(clock_us, entry.report.made_at_us + 1)};
  entry.mover = mover;
}

void PlayerPublisher::hear(const LocalAvatars& local_avatars, proto::Tick now) {
  for (const proto::AvatarId avatar : local_avatars.avatars) {
    const auto found = players_.find(avatar);
    if (found == players_.end() || found->second.mover != Mover::kDirector) continue;
    Entry& entry = found->second;
    if (entry.client_gateway_until <= now || entry.client_gateway != local_avatars.gateway)
      change(avatar);
    entry.client_gateway = local_avatars.gateway;
    entry.client_gateway_until = now + kPlayerLastsTicks;
  }
}

void PlayerPublisher::remove(proto::AvatarId avatar) {
  if (players_.contains(avatar)) change(avatar).report.removed = true;
}

const proto::PlaceAvatar* PlayerPublisher::find(proto::AvatarId avatar) const {
  const auto found = players_.find(avatar);
  return found == players_.end() || found->second.report.removed ? nullptr
                                                                 : &found->second.report.avatar;
}

void PlayerPublisher::publish(proto::Tick now, const Senders& send) {
  if (now - repeated_at_ >= kPlayerReviewTicks) {
    repeated_at_ = now;
    for (const auto& [id, entry] : players_) {
      if (now - entry.sent_at >= kPlayerRepeatTicks) change(id);
    }
  }
  absl::btree_map<Cell, PlayerUpdate> by_cell;
  absl::btree_map<std::uint64_t, PlayerUpdate> by_gateway;
  for (const proto::AvatarId id : std::exchange(changed_, {})) {
    Entry& entry = players_.at(id);
    const auto add = [&](auto& lists, auto to, const auto& send_one) {
      PlayerUpdate& update = lists.try_emplace(to, PlayerUpdate{gateway_}).first->second;
      update.reports.push_back(entry.report);
      if (update.reports.size() == kReportsPerMessageMax) send_one(to, lists.extract(to).mapped());
    };
    const Cell cell = grid_.cell_of(entry.report.avatar.position);
    if (entry.mover != Mover::kAfar) {
      add(by_cell, cell, send.to_cell);
      // A gateway that watches only the avatar's last cell must see it leave.
      if (entry.cell && *entry.cell != cell) add(by_cell, *entry.cell, send.to_cell);
    }
    if (entry.mover == Mover::kDirector && now < entry.client_gateway_until)
      add(by_gateway, entry.client_gateway, send.to_gateway);
    entry.cell = cell;
    entry.sent_at = now;
    entry.changed = false;
    if (entry.report.removed) players_.erase(id);
  }
  for (const auto& [cell, update] : by_cell) send.to_cell(cell, update);
  for (const auto& [gateway, update] : by_gateway) send.to_gateway(gateway, update);
}

void RemotePlayers::hear(const PlayerUpdate& update, proto::Tick now, const Filter& wanted,
                         std::vector<proto::Command>& commands) {
  for (const PlayerReport& report : update.reports) {
    const proto::AvatarId id = report.avatar.avatar;
    const auto found = players_.find(id);
    // The player may have connected to another gateway before the first one saw it leave.
    const bool same_gateway = found != players_.end() && found->second.gateway == update.gateway;
    if (found != players_.end() && report.made_at_us < found->second.made_at_us) continue;
    if (report.removed) {
      if (same_gateway) forget(id, commands);
    } else if (!wanted(report.avatar)) {
      forget(id, commands);
    } else {
      if (!same_gateway || found->second.made_at_us != report.made_at_us)
        commands.emplace_back(report.avatar);
      players_[id] = {update.gateway, report.made_at_us, now};
    }
  }
}

void RemotePlayers::forget(proto::AvatarId avatar, std::vector<proto::Command>& commands) {
  if (players_.erase(avatar) > 0) commands.emplace_back(proto::RemoveAvatar{avatar});
}

void RemotePlayers::forget_expired(proto::Tick now, std::vector<proto::Command>& commands) {
  if (now - reviewed_at_ < kPlayerReviewTicks) return;
  reviewed_at_ = now;
  absl::erase_if(players_, [&](const auto& one) {
    if (now - one.second.at <= kPlayerLastsTicks) return false;
    commands.emplace_back(proto::RemoveAvatar{one.first});
    return true;
  });
}

}  // namespace townsfolk::cluster
