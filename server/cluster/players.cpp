#include "server/cluster/players.h"

#include "server/cluster/codec.h"
#include "server/store/entry.h"

namespace townsfolk::cluster {
namespace {

constexpr proto::Tick kPlayerReviewTicks = 5;
constexpr proto::Tick kPlayerRepeatTicks = 15;
constexpr proto::Tick kPlayerLastsTicks = 60;
constexpr std::size_t kReportsPerMessageMax = kMessageBytesMax / sizeof(PlayerReport);

}  // namespace

void PlayerNews::carry_state(StateStream& stream) {
  stream.carry(gateway);
  carry_each(reports, stream, [&](PlayerReport& report) {
    store::carry_avatar(report.avatar, stream);
    stream.carry(report.version, report.removed);
    stream.require(report.avatar.avatar != proto::kNoAvatar && !report.avatar.spectator, "a player");
  });
}

PlayerPost::Entry& PlayerPost::change(proto::AvatarId avatar) {
  Entry& entry = players_[avatar];
  if (!std::exchange(entry.changed, true)) changed_.push_back(avatar);
  return entry;
}

void PlayerPost::place(const proto::PlaceAvatar& avatar) {
  change(avatar.avatar).report = {avatar, ++version_};
}

void PlayerPost::remove(proto::AvatarId avatar) {
  if (players_.contains(avatar)) change(avatar).report.removed = true;
}

const proto::PlaceAvatar* PlayerPost::find(proto::AvatarId avatar) const {
  const auto found = players_.find(avatar);
  return found == players_.end() || found->second.report.removed ? nullptr : &found->second.report.avatar;
}

void PlayerPost::publish(proto::Tick now, const std::function<void(Cell, const PlayerNews&)>& send) {
  if (now - repeated_at_ >= kPlayerReviewTicks) {
    repeated_at_ = now;
    for (const auto& [id, entry] : players_) {
      if (now - entry.sent_at >= kPlayerRepeatTicks) change(id);
    }
  }
  absl::btree_map<Cell, PlayerNews> by_cell;
  const auto add = [&](Cell cell, const PlayerReport& report) {
    PlayerNews& news = by_cell.try_emplace(cell, PlayerNews{gateway_}).first->second;
    news.reports.push_back(report);
    if (news.reports.size() == kReportsPerMessageMax) send(cell, by_cell.extract(cell).mapped());
  };
  for (const proto::AvatarId id : std::exchange(changed_, {})) {
    Entry& entry = players_.at(id);
    const Cell cell = grid_.cell_of(entry.report.avatar.position);
    add(cell, entry.report);
    // Those who watch only the cell that it has left must see it go.
    if (entry.cell && *entry.cell != cell) add(*entry.cell, entry.report);
    entry = {entry.report, cell, now};
    if (entry.report.removed) players_.erase(id);
  }
  for (const auto& [cell, news] : by_cell) send(cell, news);
}

void PlayerBook::hear(const PlayerNews& news, proto::Tick now, const Filter& wanted,
                      std::vector<proto::Command>& commands) {
  for (const PlayerReport& report : news.reports) {
    const proto::AvatarId id = report.avatar.avatar;
    const auto found = players_.find(id);
    // It may have connected again at another gateway before the first saw it go.
    const bool same_gateway = found != players_.end() && found->second.gateway == news.gateway;
    if (report.removed) {
      if (same_gateway) forget(id, commands);
    } else if (!wanted(report.avatar)) {
      forget(id, commands);
    } else {
      if (!same_gateway || found->second.version != report.version) commands.emplace_back(report.avatar);
      players_[id] = {news.gateway, report.version, now};
    }
  }
}

void PlayerBook::forget(proto::AvatarId avatar, std::vector<proto::Command>& commands) {
  if (players_.erase(avatar) > 0) commands.emplace_back(proto::RemoveAvatar{avatar});
}

void PlayerBook::forget_the_unheard(proto::Tick now, std::vector<proto::Command>& commands) {
  if (now - reviewed_at_ < kPlayerReviewTicks) return;
  reviewed_at_ = now;
  absl::erase_if(players_, [&](const auto& one) {
    if (now - one.second.at <= kPlayerLastsTicks) return false;
    commands.emplace_back(proto::RemoveAvatar{one.first});
    return true;
  });
}

}  // namespace townsfolk::cluster
