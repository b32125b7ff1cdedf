#include "server/sim/activity/greetings.h"

#include <functional>

#include "server/sim/snapshot/core.pb.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/snapshot/writer.h"
#include "server/sim/spatial/line_of_sight.h"

namespace townsfolk::sim {
namespace {

// A designer's greeting that never ends is cut off.
constexpr proto::Tick kGreetingTicksMax = proto::Tick{30} * proto::kTicksPerSecond;

}  // namespace

Greetings::Greetings(Town& town, Nearby& nearby, const Agenda& agenda, BehaviourTrees& trees,
                     Activities& activities, const Shows& shows)
    : town_(town),
      nearby_(nearby),
      owner_(nearby.add_owner([this](proto::AvatarId avatar, Slot npc, aoi::Change change) {
        if (change == aoi::Change::kEnter) meet(npc, avatar);
      })),
      agenda_(agenda),
      trees_(trees),
      activities_(activities),
      shows_(shows),
      greeting_(activities.add_kind({.name = "greeting",
                                     .priority = kGreetingPriority,
                                     .is_overlay = true,
                                     .survives_calendar_jump = true,
                                     .crosses_borders = false})) {
  town.sections.add("greetings")
      .npcs<saved::Greetings>(std::bind_front(&Greetings::save, this),
                              std::bind_front(&Greetings::load, this))
      .among([this] {
        std::vector<Slot> npcs;
        for (const auto& [npc, greeting] : running_) npcs.push_back(npc);
        for (const auto& [pair, until] : cooldowns_) npcs.push_back(pair.first);
        std::erase_if(npcs, [this](Slot npc) { return !town_.roster.is_living(npc); });
        return npcs;
      })
      .exact(std::bind_front(&Greetings::serialize_exact, this));
  town.hooks.entered.connect(std::bind_front(&Greetings::on_entered, this));
  town.hooks.leaving.connect(std::bind_front(&Greetings::forget, this));
}

bool Greetings::may_greet(Slot npc) const {
  if (activities_.top_priority(npc) > kShowPriority) return false;
  if (shows_.is_spectator(npc)) return activities_.step(npc) != Step::kActive;
  return !activities_.is_at_row(npc) ||
         (!agenda_.row(npc).sleeps && !activities_.is_performing(npc));
}

void Greetings::place_avatar(const proto::PlaceAvatar& avatar) {
  const float range_m = town_.world.greeting.range_m;
  if (avatar.spectator || range_m == 0) return;
  const auto [observer, fresh] = observers_.try_emplace(avatar.avatar);
  if (fresh) {
    observer->second = nearby_.add(owner_, avatar.avatar, avatar.position, range_m);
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

void Greetings::meet(Slot npc, proto::AvatarId avatar) {
  if (!may_greet(npc) || running_.contains(npc) || cooldowns_.contains({npc, avatar}) ||
      !has_line_of_sight(town_.mesh, town_.position(npc), town_.avatars.at(avatar).position)) {
    return;
  }
  Meeting met{npc, avatar, true};
  meeting(met);
  if (met.greets) begin(npc, avatar);
}

void Greetings::answer(Slot npc, proto::AvatarId avatar) {
  if (!running_.contains(npc)) begin(npc, avatar);
}

proto::AvatarId Greetings::greeted_by(Slot npc) const {
  const auto greeting = running_.find(npc);
  return greeting == running_.end() ? proto::kNoAvatar : greeting->second.avatar;
}

void Greetings::start_cooldown(Pair pair, proto::Tick until) {
  if (cooldowns_.emplace(pair, until).second) cooldown_ends_.emplace(until, pair);
}

void Greetings::begin(Slot npc, proto::AvatarId avatar) {
  const world::Greeting& rule = town_.world.greeting;
  start_cooldown({npc, avatar}, town_.tick + rule.cooldown_ticks);
  activities_.start(npc, greeting_, {});
  Greeting& greeting = running_[npc];
  greeting = {avatar,
              town_.tick,
              town_.tick + kGreetingTicksMax,
              town_.position(npc).position,
              town_.crowd.facing(npc),
              std::vector<std::byte>(town_.world.program.state_bytes(rule.activity.tree))};
  town_.world.program.start(rule.activity, greeting.state.data());
  town_.entities.show_aside(npc, {world::activity_id(rule.activity.tree), 0, town_.tick});
  town_.replicator.announce(npc, proto::NpcEvent::Kind::kGreeting, avatar);
  ++total_;
}

bool Greetings::goes_on(Slot npc, Greeting& greeting) {
  if (town_.tick >= greeting.last_tick || town_.entities.indoors(npc)) return false;
  if (town_.tick < greeting.wake_tick) return true;
  const behaviour::TickResult outcome = trees_.tick_greeting(npc, greeting.avatar, greeting.state);
  greeting.wake_tick = outcome.wake_tick;
  return outcome.status == behaviour::Status::kRunning;
}

void Greetings::finish(Slot npc) {
  const Greeting greeting = std::move(running_.extract(npc).mapped());
  activities_.end(npc, greeting_);
  town_.entities.end_aside(npc);
  if (town_.crowd.state(npc) == nav::MoveState::kStanding &&
      nav::distance_between(town_.position(npc).position, greeting.position_before) <
          world::kArrivalM) {
    town_.crowd.face(npc, greeting.facing_before);
  }
}

void Greetings::forget(Slot npc) {
  if (running_.erase(npc) > 0) town_.entities.end_aside(npc);
  auto cooldown = cooldowns_.lower_bound({npc, 0});
  for (; cooldown != cooldowns_.end() && cooldown->first.first == npc;
       cooldown = cooldowns_.erase(cooldown)) {
    cooldown_ends_.erase({cooldown->second, cooldown->first});
  }
}

void Greetings::advance() {
  while (!cooldown_ends_.empty() && cooldown_ends_.begin()->first <= town_.tick) {
    cooldowns_.erase(cooldown_ends_.extract(cooldown_ends_.begin()).value().second);
  }
  std::vector<Slot> done;
  for (auto& [npc, greeting] : running_) {
    if (!goes_on(npc, greeting)) done.push_back(npc);
  }
  for (const Slot npc : done) finish(npc);
}

bool Greetings::save(Slot npc, saved::Greetings& out, SnapshotWriter& writer) const {
  for (auto cooldown = cooldowns_.lower_bound({npc, 0});
       cooldown != cooldowns_.end() && cooldown->first.first == npc; ++cooldown) {
    saved::Greetings::Cooldown& written = *out.add_cooldowns();
    written.set_avatar(cooldown->first.second);
    written.set_until_tick(cooldown->second);
  }
  if (!town_.entities.has_aside(npc)) return !out.cooldowns().empty();
  const Greeting& greeting = running_.at(npc);
  saved::Greetings::Running& written = *out.mutable_running();
  written.set_avatar(greeting.avatar);
  written.set_wake_tick(greeting.wake_tick);
  written.set_last_tick(greeting.last_tick);
  SnapshotWriter::write(greeting.position_before, *written.mutable_position_before());
  SnapshotWriter::write(greeting.facing_before, *written.mutable_facing_before());
  writer.write(town_.world.greeting.activity.tree, greeting.state.data(), *written.mutable_state());
  writer.write(town_.entities.shown(npc), *written.mutable_doing());
  return true;
}

void Greetings::load(Slot npc, const saved::Greetings& in, const SnapshotReader& reader) {
  for (const saved::Greetings::Cooldown& cooldown : in.cooldowns()) {
    start_cooldown({npc, cooldown.avatar()}, cooldown.until_tick());
  }
  if (!in.has_running() || !activities_.has(npc, greeting_)) return;
  const saved::Greetings::Running& saved = in.running();
  reader.require(saved.avatar() != proto::kNoAvatar, "the player who is greeted");
  const behaviour::TreeId tree = town_.world.greeting.activity.tree;
  Greeting greeting{saved.avatar(),
                    saved.wake_tick(),
                    saved.last_tick(),
                    reader.read(saved.position_before()),
                    nav::xz(reader.read(saved.facing_before())),
                    std::vector<std::byte>(town_.world.program.state_bytes(tree))};
  if (!reader.read(saved.state(), tree, greeting.state.data())) return;
  const proto::Doing doing = reader.read(saved.doing());
  running_[npc] = std::move(greeting);
  town_.entities.show_aside(npc, doing);
}

void Greetings::serialize_exact(StateStream& stream) {
  stream.fields(observers_);
  if (!stream.reading()) return;
  stream.require(nearby_.count(owner_) == observers_.size(), "the number of players");
  for (const auto& [avatar, observer] : observers_) {
    stream.require(town_.avatars.contains(avatar) && nearby_.belongs_to(observer, owner_, avatar),
                   "a player");
  }
}

void Greetings::on_entered(std::span<const Slot> npcs, Entry entry) {
  for (const Slot npc : npcs) {
    if (activities_.has(npc, greeting_) && !running_.contains(npc)) activities_.end(npc, greeting_);
  }
  if (entry != Entry::kReload) return;
  for (const auto& [id, avatar] : town_.avatars) place_avatar(avatar);
}

}  // namespace townsfolk::sim
