#include "server/app/cluster/gateway_players.h"

#include "server/cluster/codec.h"

namespace townsfolk::app {
namespace {

constexpr proto::Tick kSeatingEveryTicks = 10;

}  // namespace

GatewayPlayers::GatewayPlayers(cluster::Member& member, cluster::Outlook& outlook,
                               stream::Avatars& avatars)
    : member_(member),
      outlook_(outlook),
      avatars_(avatars),
      own_(member.atlas.grid(), member.number),
      directed_(member.nats->subscribe(member.subjects.of("directed", member.number),
                                       inbox_.handler(Kind::kDirected))) {}

std::string GatewayPlayers::subject_of(cluster::Cell cell) const {
  const cluster::Atlas& atlas = member_.atlas;
  return member_.subjects.of("players", atlas.layout().at(atlas.grid().centre_of(cell)), cell);
}

cluster::Nats::Subscription GatewayPlayers::watch(cluster::Cell cell) {
  return member_.nats->subscribe(subject_of(cell), inbox_.handler(Kind::kInCell));
}

void GatewayPlayers::place(const proto::PlaceAvatar& avatar, proto::Tick now) {
  using enum cluster::PlayerPost::Mover;
  seen_.forget(avatar.avatar, commands_);
  outlook_.place(avatar, now);
  if (avatar.spectator) return;
  const auto director = avatars_.is_followed(avatar.avatar) ? kAfar : kDirector;
  const auto mover = avatars_.is_directed(avatar.avatar) ? director : kClient;
  own_.place(avatar, mover, member_.clock_us());
  if (mover == kDirector && !seatings_) {
    seatings_ =
        member_.nats->subscribe(member_.subjects.of("seating"), inbox_.handler(Kind::kSeating));
  }
}

void GatewayPlayers::remove(proto::AvatarId avatar, proto::Tick now) {
  outlook_.remove(avatar, now);
  own_.remove(avatar);
  commands_.emplace_back(proto::RemoveAvatar{avatar});
}

void GatewayPlayers::follow(const std::vector<proto::Command>& commands, proto::Tick now) {
  for (const proto::Command& command : commands) {
    if (const auto* placed = std::get_if<proto::PlaceAvatar>(&command)) {
      avatars_.follow(*placed, now);
    } else {
      avatars_.unfollow(std::get<proto::RemoveAvatar>(command).avatar);
    }
  }
}

void GatewayPlayers::read_inbox(proto::Tick now) {
  const auto is_anothers = [this](const proto::PlaceAvatar& one) {
    return !outlook_.has(one.avatar);
  };
  const auto is_seated_here = [this](const proto::PlaceAvatar& one) {
    return avatars_.holder_of(one.avatar).has_value();
  };
  std::vector<proto::Command> directions;
  for (const auto& [kind, bytes] : inbox_.take_all()) {
    if (kind == Kind::kSeating) {
      const auto seating = cluster::try_decode<cluster::Seating>(bytes);
      if (seating && seating->gateway != member_.number) own_.hear(*seating, now);
      continue;
    }
    const auto news = cluster::try_decode<cluster::PlayerNews>(bytes);
    if (!news || news->gateway == member_.number) continue;
    if (kind == Kind::kInCell) {
      seen_.hear(*news, now, is_anothers, commands_);
    } else {
      followed_.hear(*news, now, is_seated_here, directions);
    }
  }
  followed_.forget_the_unheard(now, directions);
  follow(directions, now);
}

std::vector<proto::Command> GatewayPlayers::take_commands(proto::Tick now) {
  seen_.forget_the_unheard(now, commands_);
  outlook_.advance(now, commands_);
  return std::exchange(commands_, {});
}

void GatewayPlayers::publish(proto::Tick now) {
  cluster::Nats& nats = *member_.nats;
  own_.publish(now, {[&](cluster::Cell cell, const auto& news) {
                       nats.publish(subject_of(cell), cluster::encode(news));
                     },
                     [&](std::uint64_t gateway, const auto& news) {
                       nats.publish(member_.subjects.of("directed", gateway),
                                    cluster::encode(news));
                     }});
  if (now - seating_sent_at_ < kSeatingEveryTicks) return;
  seating_sent_at_ = now;
  if (avatars_.directed_count() == 0) seatings_.reset();
  const cluster::Seating seating{member_.number, avatars_.chosen_and_held()};
  if (!seating.avatars.empty())
    nats.publish(member_.subjects.of("seating"), cluster::encode(seating));
}

}  // namespace townsfolk::app
