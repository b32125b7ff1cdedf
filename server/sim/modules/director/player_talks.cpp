#include "server/sim/modules/director/player_talks.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "server/sim/module/order_checks.h"
#include "server/sim/module/order_handlers.h"
#include "server/sim/modules/director/director.pb.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/spatial/line_of_sight.h"
#include "server/world/rules/player_animations.h"
#include "townsfolk/v1/order.pb.h"

namespace townsfolk::sim {
namespace {

constexpr proto::Tick kListeningTicks = proto::Tick{5} * proto::kTicksPerSecond;
constexpr proto::Tick kThankingTicks = proto::Tick{2} * proto::kTicksPerSecond;
constexpr proto::Tick kFatigueMaxTicks = proto::Tick{30} * proto::kTicksPerSecond;
// A player who goes this far out of reach has walked away.
constexpr float kWalkedAwayM = 2;
constexpr float kWithinReachRiseM = 2;

}  // namespace

PlayerTalks::PlayerTalks(const Services& services)
    : town_(services.town),
      agenda_(services.agenda),
      activities_(services.activities),
      greetings_(services.greetings),
      talking_(activities_.add_kind({.name = "player_talk",
                                     .priority = kPlayerTalkPriority,
                                     .interrupts = ActivityKind::Interrupts::kAwake,
                                     .crosses_borders = false})) {
  services.orders.add("interact", [this](const proto::Order& order) {
    return outcome_of(interact(order.message->interact(), order.from_first_release));
  });
  town_.hooks.decide.connect([this] { advance(); });
  town_.hooks.entered.connect([this](auto npcs, Entry entry) { on_entered(npcs, entry); });
  town_.hooks.leaving.connect([this](Slot npc) { talks_.erase(npc); });
  town_.sections.add("talks")
      .npcs<saved::PlayerTalk>(
          [this](Slot npc, auto& out, SnapshotWriter&) { return save(npc, out); },
          std::bind_front(&PlayerTalks::load, this))
      .among([this] {
        std::vector<Slot> npcs;
        for (const auto& [npc, talk] : talks_) npcs.push_back(npc);
        return npcs;
      });
}

absl::Status PlayerTalks::check_reach(Slot npc, glm::vec3 player) const {
  const nav::GroundPoint at = town_.position(npc);
  if (town_.entities.indoors(npc)) {
    return absl::FailedPreconditionError("that NPC is indoors; wait until it comes out");
  }
  // The message gives no distance, or a player could locate NPCs that it cannot see.
  if (nav::xz_length(nav::xz(player - at.position)) > town_.world.player_reach_m) {
    return absl::FailedPreconditionError(
        fmt::format("that NPC is out of reach; come within {:g} m", town_.world.player_reach_m));
  }
  const float rise_m = town_.mesh.is_flat() ? 0 : std::abs(player.y - at.position.y);
  if (rise_m > std::max<float>(town_.world.player_reach_m, kWithinReachRiseM) ||
      !has_line_of_sight(town_.mesh, at, player, {.gap_m = 2 * nav::kBodyRadiusM})) {
    return absl::FailedPreconditionError("that NPC is behind a wall or on another floor; go to it");
  }
  if (activities_.is_at_row(npc) && agenda_.row(npc).sleeps) {
    return absl::FailedPreconditionError("that NPC is asleep; wait until it wakes");
  }
  return absl::OkStatus();
}

proto::Tick PlayerTalks::rest_ticks_left(Slot npc) const {
  const auto talk = talks_.find(npc);
  return talk != talks_.end() && talk->second.resting ? talk->second.fatigue_ticks : 0;
}

absl::Status PlayerTalks::interact(const v1::Interact& order, bool from_first_release) {
  const auto avatar = player_avatar(town_, order.avatar_id());
  const absl::StatusOr<Slot> npc = living_npc(town_, order.npc_id());
  absl::Status status = avatar.status();
  status.Update(npc.status());
  status.Update(check_text("text", order.text()));
  if (order.kind() < v1::INTERACTION_KIND_GREET || order.kind() > v1::INTERACTION_KIND_GIVE) {
    status.Update(absl::InvalidArgumentError("the kind is unknown; give greet, talk or give"));
  }
  if (status.ok()) status = check_reach(*npc, (*avatar)->position);
  if (!status.ok()) return status;

  const bool greets = order.kind() == v1::INTERACTION_KIND_GREET;
  const bool gift = order.kind() == v1::INTERACTION_KIND_GIVE;
  const bool is_free = activities_.top(*npc) == talking_ || activities_.may_start(*npc, talking_);
  const proto::Tick rest_ticks = rest_ticks_left(*npc);
  if (is_free && rest_ticks > 0 && !greets && !gift && !from_first_release) {
    return absl::FailedPreconditionError(fmt::format(
        "that NPC has stood and listened for {} s, and must get on with its day; talk to it again "
        "in {} s",
        kFatigueMaxTicks / proto::kTicksPerSecond,
        (rest_ticks + proto::kTicksPerSecond - 1) / proto::kTicksPerSecond));
  }

  const std::string cue = greets ? "greeted" : gift ? "given" : "talked_to";
  town_.replicator.announce(*npc, proto::NpcEvent::Kind::kCue, order.avatar_id(), cue);
  if (town_.recording) {
    town_.note(*npc, "interaction",
               {{"avatar", static_cast<double>(order.avatar_id())}, {"kind", cue}});
  }
  if (is_free && (greets || rest_ticks > 0)) {
    greetings_.answer(*npc, order.avatar_id());
  } else if (is_free) {
    attend(*npc, order.avatar_id(), gift);
  }
  return status;
}

void PlayerTalks::attend(Slot npc, proto::AvatarId avatar, bool gift) {
  activities_.start(npc, talking_,
                    {.status = gift ? "thanking a player" : "listening to a player",
                     .cause = gift ? "a player's gift" : "a player's talk"});
  const std::span<const std::string> animations = town_.world.program.animations();
  const std::string_view animation = gift ? world::kThankAnimation : world::kListenAnimation;
  town_.entities.set_animation(npc, std::ranges::find(animations, animation) - animations.begin());
  Talk& talk = talks_[npc];
  talk.avatar = avatar;
  talk.end_tick = town_.tick + (gift ? kThankingTicks : kListeningTicks);
}

bool PlayerTalks::keep_attending(Slot npc, const Talk& talk) {
  const auto avatar = town_.avatars.find(talk.avatar);
  if (town_.tick >= talk.end_tick || talk.resting || avatar == town_.avatars.end() ||
      !activities_.has(npc, talking_)) {
    return false;
  }
  const glm::vec2 gap = nav::xz(avatar->second.position - town_.position(npc).position);
  if (activities_.top(npc) == talking_) town_.crowd.face(npc, gap);
  return nav::xz_length(gap) <= town_.world.player_reach_m + kWalkedAwayM;
}

void PlayerTalks::advance() {
  for (auto& [npc, talk] : talks_) {
    if (talk.avatar != proto::kNoAvatar && !keep_attending(npc, talk)) {
      talk.avatar = proto::kNoAvatar;
      activities_.end(npc, talking_);
    }
    if (activities_.top(npc) == talking_) {
      talk.resting = ++talk.fatigue_ticks >= kFatigueMaxTicks;
    } else if (talk.fatigue_ticks > 0) {
      --talk.fatigue_ticks;
    }
  }
  absl::erase_if(talks_, [](const auto& entry) {
    return entry.second.avatar == proto::kNoAvatar && entry.second.fatigue_ticks == 0;
  });
}

bool PlayerTalks::save(Slot npc, saved::PlayerTalk& out) const {
  const auto found = talks_.find(npc);
  if (found == talks_.end()) return false;
  const Talk& talk = found->second;
  out.set_avatar(talk.avatar);
  out.set_end_tick(talk.end_tick);
  out.set_fatigue_ticks(talk.fatigue_ticks);
  out.set_resting(talk.resting);
  return true;
}

void PlayerTalks::load(Slot npc, const saved::PlayerTalk& in, const SnapshotReader& reader) {
  reader.require(in.fatigue_ticks() >= 0, "fatigue");
  const proto::Tick fatigue_ticks = std::min(in.fatigue_ticks(), kFatigueMaxTicks);
  talks_[npc] = {.avatar = in.avatar(),
                 .end_tick = reader.tick(in.end_tick()),
                 .fatigue_ticks = fatigue_ticks,
                 .resting = in.resting() || fatigue_ticks == kFatigueMaxTicks};
}

// A talk that has lost its activity ends at the next advance().
void PlayerTalks::on_entered(std::span<const Slot> npcs, Entry entry) {
  if (entry != Entry::kReload && entry != Entry::kHandOver) return;
  for (const Slot npc : npcs) {
    const auto talk = talks_.find(npc);
    if (talk == talks_.end() || talk->second.avatar == proto::kNoAvatar) {
      activities_.end(npc, talking_);
    }
  }
}

}  // namespace townsfolk::sim
