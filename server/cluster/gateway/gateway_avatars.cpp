#include "server/cluster/gateway/gateway_avatars.h"

#include "server/cluster/transport/codec.h"

namespace townsfolk::cluster {
namespace {

constexpr proto::Tick kLocalAvatarsEveryTicks = 10;

}  // namespace

GatewayAvatars::GatewayAvatars(Member& member, CellSubscriptions& cell_subscriptions,
                               stream::Avatars& avatars)
    : member_(member),
      cell_subscriptions_(cell_subscriptions),
      avatars_(avatars),
      own_(member.world_summary.grid(), member.number),
      directed_(member.nats->subscribe(member.subjects.of("directed", member.number),
                                       inbox_.handler(Kind::kDirected))) {}

std::string GatewayAvatars::subject_of(Cell cell) const {
  const WorldSummary& world_summary = member_.world_summary;
  return member_.subjects.of("players",
                             world_summary.layout().at(world_summary.grid().centre_of(cell)), cell);
}

Nats::Subscription GatewayAvatars::watch(Cell cell) {
  return member_.nats->subscribe(subject_of(cell), inbox_.handler(Kind::kInCell));
}

void GatewayAvatars::place(const proto::PlaceAvatar& avatar, proto::Tick now) {
  using enum PlayerPublisher::Mover;
  seen_.forget(avatar.avatar, commands_);
  cell_subscriptions_.place(avatar, now);
  if (avatar.spectator) return;
  const auto director = avatars_.is_followed(avatar.avatar) ? kAfar : kDirector;
  const auto mover = avatars_.is_directed(avatar.avatar) ? director : kClient;
  own_.place(avatar, mover, member_.clock_us());
  if (mover == kDirector && !local_avatars_) {
    local_avatars_ = member_.nats->subscribe(member_.subjects.of("seating"),
                                             inbox_.handler(Kind::kLocalAvatars));
  }
}

void GatewayAvatars::remove(proto::AvatarId avatar, proto::Tick now) {
  cell_subscriptions_.remove(avatar, now);
  own_.remove(avatar);
  commands_.emplace_back(proto::RemoveAvatar{avatar});
}

void GatewayAvatars::follow(const std::vector<proto::Command>& commands, proto::Tick now) {
  for (const proto::Command& command : commands) {
    if (const auto* placed = std::get_if<proto::PlaceAvatar>(&command)) {
      avatars_.follow(*placed, now);
    } else {
      avatars_.unfollow(std::get<proto::RemoveAvatar>(command).avatar);
    }
  }
}

void GatewayAvatars::read_inbox(proto::Tick now) {
  const auto is_remote = [this](const proto::PlaceAvatar& one) {
    return !cell_subscriptions_.has(one.avatar);
  };
  const auto has_client_here = [this](const proto::PlaceAvatar& one) {
    return avatars_.holder_of(one.avatar).has_value();
  };
  std::vector<proto::Command> director_moves;
  for (const auto& [kind, bytes] : inbox_.take_all()) {
    if (kind == Kind::kLocalAvatars) {
      const auto local_avatars = try_decode<LocalAvatars>(bytes);
      if (local_avatars && local_avatars->gateway != member_.number) own_.hear(*local_avatars, now);
      continue;
    }
    const auto update = try_decode<PlayerUpdate>(bytes);
    if (!update || update->gateway == member_.number) continue;
    if (kind == Kind::kInCell) {
      seen_.hear(*update, now, is_remote, commands_);
    } else {
      followed_.hear(*update, now, has_client_here, director_moves);
    }
  }
  followed_.forget_expired(now, director_moves);
  follow(director_moves, now);
}

std::vector<proto::Command> GatewayAvatars::take_commands(proto::Tick now) {
  seen_.forget_expired(now, commands_);
  cell_subscriptions_.advance(now, commands_);
  return std::exchange(commands_, {});
}

void GatewayAvatars::publish(proto::Tick now) {
  Nats& nats = *member_.nats;
  own_.publish(
      now, {[&](Cell cell, const auto& update) { nats.publish(subject_of(cell), encode(update)); },
            [&](std::uint64_t gateway, const auto& update) {
              nats.publish(member_.subjects.of("directed", gateway), encode(update));
            }});
  if (now - local_avatars_sent_at_ < kLocalAvatarsEveryTicks) return;
  local_avatars_sent_at_ = now;
  if (avatars_.directed_count() == 0) local_avatars_.reset();
  const LocalAvatars local_avatars{member_.number, avatars_.chosen_and_held()};
  if (!local_avatars.avatars.empty())
    nats.publish(member_.subjects.of("seating"), encode(local_avatars));
}

}  // namespace townsfolk::cluster
