#include "server/sim/activity/greetings.h"

#include "server/sim/spatial/line_of_sight.h"
#include "server/sim/town/serialize.h"

namespace townsfolk::sim {
namespace {

// A designer's greeting that never ends is cut off.
constexpr proto::Tick kGreetingTicksMax = proto::Tick{30} * proto::kTicksPerSecond;

}  // namespace

void Greetings::place_avatar(const proto::PlaceAvatar& avatar) {
  const float range_m = town_.world.greeting.range_m;
  if (avatar.spectator || range_m == 0) return;
  const auto [observer, fresh] = observers_.try_emplace(avatar.avatar);
  if (fresh) {
    observer->second =
        nearby_.add({Nearby::Owner::Kind::kAvatar, avatar.avatar}, avatar.position, range_m);
  } else {
    nearby_.move(observer->second, avatar.position);
  }
}

void Greetings::remove_avatar(proto::AvatarId avatar) {
  const auto observer = observers_.find(avatar);
  if (observer == observers_.end()) return;
  nearby_.remove(observer->second);
  observers_.erase(observer);
}

void Greetings::meet(NpcId npc, proto::AvatarId avatar) {
  if (running_.contains(npc) || greeted_.contains({npc, avatar}) ||
      !has_line_of_sight(town_.mesh, town_.position(npc), town_.avatars.at(avatar).position)) {
    return;
  }
  if (!will_greet || will_greet(npc, avatar)) begin(npc, avatar);
}

void Greetings::answer(NpcId npc, proto::AvatarId avatar) {
  if (!running_.contains(npc)) begin(npc, avatar);
}

proto::AvatarId Greetings::greeted_by(NpcId npc) const {
  const auto greeting = running_.find(npc);
  return greeting == running_.end() ? proto::kNoAvatar : greeting->second.avatar;
}

void Greetings::begin(NpcId npc, proto::AvatarId avatar) {
  const world::Greeting& rule = town_.world.greeting;
  if (greeted_.emplace(npc, avatar).second) {
    cooldowns_.emplace_back(town_.tick + rule.cooldown_ticks, Pair{npc, avatar});
  }
  Greeting& greeting = running_[npc];
  greeting = {avatar,
              town_.tick,
              town_.tick + kGreetingTicksMax,
              town_.position(npc).position,
              town_.crowd.facing(npc),
              std::vector<std::byte>(town_.world.program.state_bytes(rule.activity.tree))};
  town_.world.program.start(rule.activity, greeting.state.data());
  town_.replicator.show_aside(npc, {world::activity_id(rule.activity.tree), 0, town_.tick});
  town_.replicator.announce(proto::NpcEvent{proto::NpcEvent::Kind::kGreeting, npc, avatar});
  ++total_;
}

bool Greetings::goes_on(NpcId npc, Greeting& greeting) {
  if (town_.tick >= greeting.last_tick || town_.replicator.indoors(npc)) return false;
  if (town_.tick < greeting.wake_tick) return true;
  const behaviour::Outcome outcome = trees_.tick_greeting(npc, greeting.avatar, greeting.state);
  greeting.wake_tick = outcome.wake_tick;
  return outcome.status == behaviour::Status::kRunning;
}

void Greetings::finish(NpcId npc, const Greeting& greeting) {
  town_.replicator.end_aside(npc);
  if (town_.crowd.state(npc) == nav::MoveState::kStanding &&
      nav::distance_between(town_.position(npc).position, greeting.position_before) <
          world::kArrivalM) {
    town_.crowd.face(npc, greeting.facing_before);
  }
}

void Greetings::advance() {
  for (; !cooldowns_.empty() && cooldowns_.front().first <= town_.tick; cooldowns_.pop_front()) {
    greeted_.erase(cooldowns_.front().second);
  }
  for (auto entry = running_.begin(); entry != running_.end();) {
    if (goes_on(entry->first, entry->second)) {
      ++entry;
    } else {
      finish(entry->first, entry->second);
      entry = running_.erase(entry);
    }
  }
}

void Greetings::serialize_shared(StateStream& stream) {
  const behaviour::TreeId tree = town_.world.greeting.activity.tree;
  serialize_entries(running_, stream, [&](NpcId& npc, Greeting& greeting) {
    serialize_any_slot(town_, npc, stream);
    stream.fields(greeting.avatar, greeting.wake_tick, greeting.last_tick);
    stream.require(town_.replicator.has_aside(npc) && greeting.avatar != proto::kNoAvatar,
                   "a greeting");
    stream.finite_fields(greeting.position_before, greeting.facing_before);
    greeting.state.resize(town_.world.program.state_bytes(tree));
    serialize_tree_state(town_.world, tree, greeting.state.data(), stream);
  });
  stream.fields(observers_, cooldowns_);
  if (!stream.reading()) return;
  for (const auto& [until, pair] : cooldowns_) greeted_.insert(pair);
  constexpr auto kAvatar = Nearby::Owner::Kind::kAvatar;
  stream.require(nearby_.count(kAvatar) == observers_.size(), "the number of players");
  for (const auto& [avatar, observer] : observers_) {
    stream.require(
        town_.avatars.contains(avatar) && nearby_.belongs_to(observer, {kAvatar, avatar}),
        "a player");
  }
}

}  // namespace townsfolk::sim
