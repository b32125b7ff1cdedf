#include "server/sim/modules/director/encounters.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "server/sim/activity/activities.h"
#include "server/sim/activity/greetings.h"
#include "server/sim/module/order_checks.h"
#include "server/world/player_animations.h"
#include "townsfolk/v1/order.pb.h"

namespace townsfolk::sim {
namespace {

constexpr proto::Tick kListeningTicks = proto::Tick{5} * proto::kTicksPerSecond;
constexpr proto::Tick kThankingTicks = proto::Tick{2} * proto::kTicksPerSecond;
// A player who goes this far out of reach has walked away.
constexpr float kWalkedAwayM = 2;
constexpr float kWithinReachRiseM = 2;

}  // namespace

absl::Status Encounters::check_reach(NpcId npc, glm::vec3 player) const {
  const Town& town = services_.town;
  const nav::GroundPoint at = town.position(npc);
  if (town.replicator.indoors(npc)) {
    return absl::FailedPreconditionError("that NPC is indoors; wait until it comes out");
  }
  // A player is not told how far, or it could locate NPCs that it cannot see.
  if (nav::xz_length(nav::xz(player - at.position)) > town.world.player_reach_m) {
    return absl::FailedPreconditionError(
        fmt::format("that NPC is out of reach; come within {:g} m", town.world.player_reach_m));
  }
  const glm::vec3 seen = town.mesh.trace(at, nav::xz(player)).end.position;
  // The ground stops short of the walls, where a player may yet stand.
  if (nav::xz_length(nav::xz(player - seen)) > 2 * nav::kBodyRadiusM ||
      (!town.mesh.is_flat() && std::abs(player.y - seen.y) > kWithinReachRiseM)) {
    return absl::FailedPreconditionError("that NPC is behind a wall or on another floor; go to it");
  }
  if (services_.activities.is_at_row(npc) && services_.agenda.row(npc).sleeps) {
    return absl::FailedPreconditionError("that NPC is asleep; wait until it wakes");
  }
  return absl::OkStatus();
}

absl::Status Encounters::handle(const v1::Interact& order) {
  Town& town = services_.town;
  const auto avatar = player_avatar(town, order.avatar_id());
  const absl::StatusOr<NpcId> npc = living_npc(town, order.npc_id());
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
  const std::string deed = greets ? "greeted" : gift ? "given" : "talked_to";
  town.replicator.announce(
      proto::NpcEvent{proto::NpcEvent::Kind::kCue, *npc, order.avatar_id(), deed});
  if (town.recording) {
    town.note(*npc, "interaction",
              {{"avatar", static_cast<double>(order.avatar_id())}, {"kind", deed}});
  }
  const Activities& errands = services_.activities;
  const bool is_free =
      errands.borrower_of(*npc) == Borrower::kPlayer || errands.may_borrow(*npc, Borrower::kPlayer);
  // A spectator would lose its slot by turning away from the show.
  if (is_free && (greets || errands.is_spectator(*npc))) {
    services_.greetings.answer(*npc, order.avatar_id());
  } else if (is_free) {
    attend(*npc, order.avatar_id(), gift);
  }
  return status;
}

void Encounters::attend(NpcId npc, proto::AvatarId avatar, bool gift) {
  Town& town = services_.town;
  services_.activities.borrow(npc,
                              {.borrower = Borrower::kPlayer,
                               .status = gift ? "thanking a player" : "listening to a player"});
  const std::span<const std::string> animations = town.world.program.animations();
  const std::string_view animation = gift ? world::kThankAnimation : world::kListenAnimation;
  town.replicator.set_animation(npc, std::ranges::find(animations, animation) - animations.begin());
  attending_[npc] = {avatar, town.tick + (gift ? kThankingTicks : kListeningTicks)};
}

void Encounters::advance() {
  Town& town = services_.town;
  std::vector<NpcId> done;
  for (const auto& [npc, attention] : attending_) {
    const auto avatar = town.avatars.find(attention.avatar);
    if (town.tick >= attention.ends || avatar == town.avatars.end() ||
        services_.activities.borrower_of(npc) != Borrower::kPlayer) {
      done.push_back(npc);
      continue;
    }
    const glm::vec2 gap = nav::xz(avatar->second.position - town.position(npc).position);
    if (nav::xz_length(gap) > town.world.player_reach_m + kWalkedAwayM) done.push_back(npc);
    town.crowd.face(npc, gap);
  }
  for (const NpcId npc : done) {
    attending_.erase(npc);
    services_.activities.give_back(npc, Borrower::kPlayer);
  }
}

void Encounters::serialize(StateStream& stream) {
  stream.fields(attending_);
  for (const auto& [npc, attention] : attending_) {
    stream.require(services_.town.roster.is_living(npc), "an NPC who attends to a player");
  }
}

}  // namespace townsfolk::sim
