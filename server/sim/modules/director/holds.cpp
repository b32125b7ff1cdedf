#include "server/sim/modules/director/holds.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "server/sim/activity/activities.h"
#include "server/sim/module/order_checks.h"
#include "server/sim/town/serialize.h"
#include "townsfolk/v1/order.pb.h"

namespace townsfolk::sim {
namespace {

constexpr float kLeaseDefaultS = 10;
constexpr int kLeaseMaxS = 600;
constexpr float kHeldPaceMax = 6;
constexpr float kHeldArrivalM = 0.1F;

}  // namespace

void Holds::inherit(const Holds& previous) {
  const Town& before = previous.services_.town;
  Town& town = services_.town;
  const std::span<const std::string> animations = town.world.program.animations();
  for (const auto& [former, old] : previous.holds_) {
    const absl::StatusOr<NpcId> npc =
        key_of(is_creature(former) ? former : before.roster.id_of(former));
    if (!npc.ok()) continue;
    Hold& hold = holds_[*npc] = old;
    const auto same =
        std::ranges::find(animations, before.world.program.animations()[old.animation]);
    hold.animation = same == animations.end() ? 0 : same - animations.begin();
    if (is_creature(*npc)) {
      play(*npc, hold.animation);
      continue;
    }
    if (hold.goal) {
      const auto ground = ground_near(town.mesh, hold.goal->point.position);
      if (ground) hold.goal->point = *ground;
      if (!ground) hold.goal.reset();
    }
    town.crowd.face(*npc, before.crowd.facing(former));
    take(*npc, hold);
  }
}

absl::StatusOr<NpcId> Holds::key_of(proto::NpcId id) const {
  if (find_creature(services_.town, id)) return id;
  return living_npc(services_.town, id);
}

absl::StatusOr<NpcId> Holds::held_npc(proto::NpcId id) const {
  absl::StatusOr<NpcId> npc = key_of(id);
  if (!npc.ok() || holds_.contains(*npc)) return npc;
  return absl::FailedPreconditionError(
      fmt::format("NPC {} is not held, or its lease has run out; hold it first", id));
}

Holds::Hold& Holds::renew(NpcId npc) {
  Hold& hold = holds_.at(npc);
  hold.ends = services_.town.tick + hold.lease_ticks;
  return hold;
}

void Holds::extend_real_time_leases(proto::Tick ticks) {
  for (auto& [npc, hold] : holds_) {
    if (hold.real_time)
      hold.ends = std::min(hold.ends + ticks, services_.town.tick + hold.lease_ticks);
  }
}

void Holds::play(NpcId npc, proto::NameId animation) {
  if (is_creature(npc)) return creatures().play(npc, animation);
  services_.town.replicator.set_animation(npc, animation);
}

void Holds::note(NpcId npc, std::string_view event, std::vector<Note::Field> fields) {
  if (is_creature(npc)) return creatures().note(npc, event, std::move(fields));
  services_.town.note(npc, event, std::move(fields));
}

void Holds::take(NpcId npc, Hold& hold) {
  if (is_creature(npc)) return creatures().hold(npc);
  services_.activities.borrow(
      npc, {.borrower = Borrower::kDirector, .goal = hold.goal, .status = "held by the game"});
  play(npc, hold.animation);
  hold.moving = true;
}

void Holds::settle(NpcId npc, Hold& hold) {
  Town& town = services_.town;
  if (!hold.moving) return;
  if (is_creature(npc)) {
    const CreatureInfo creature = creatures().find(npc).value();
    if (creature.moving) return;
    if (hold.face) creatures().face(npc, *hold.face);
  } else {
    if (town.crowd.state(npc) != nav::MoveState::kStanding) return;
    if (hold.face) town.crowd.face(npc, *hold.face - nav::xz(town.position(npc).position));
  }
  hold.moving = false;
  hold.goal.reset();
  hold.face.reset();
}

void Holds::release(NpcId npc, std::string_view reason) {
  holds_.erase(npc);
  if (services_.town.recording) note(npc, "released", {{"reason", std::string(reason)}});
  if (is_creature(npc)) return creatures().release(npc);
  services_.activities.give_back(npc, Borrower::kDirector);
}

absl::Status Holds::handle(const v1::HoldNpc& order) {
  const absl::StatusOr<NpcId> npc = key_of(order.npc_id());
  if (!npc.ok()) return npc.status();
  if (auto lease = check_number("lease_s", order.lease_s(), 0, kLeaseMaxS); !lease.ok())
    return lease;

  const auto [entry, fresh] = holds_.try_emplace(*npc);
  const float lease_s = order.lease_s() > 0 ? order.lease_s() : kLeaseDefaultS;
  entry->second.lease_ticks = std::max(std::lround(lease_s * proto::kTicksPerSecond), 1L);
  entry->second.real_time = order.real_time();
  Hold& hold = renew(*npc);
  if (fresh) {
    take(*npc, hold);
    note(*npc, "held");
  }
  return absl::OkStatus();
}

absl::Status Holds::move_person(NpcId npc, const v1::MoveHeldNpc& order, float pace) {
  std::optional<nav::Goal> goal;
  if (order.has_to()) {
    const absl::StatusOr<nav::GroundPoint> to = checked_ground(services_.town, "to", order.to());
    if (!to.ok()) return to.status();
    goal = {.point = *to, .arrive_m = kHeldArrivalM, .pace = pace};
  }
  Hold& hold = holds_.at(npc);
  hold.goal = order.teleport() ? std::nullopt : goal;
  if (order.teleport()) services_.activities.jump_to(npc, goal->point);
  take(npc, hold);
  return absl::OkStatus();
}

absl::Status Holds::move_creature(proto::NpcId id, const v1::MoveHeldNpc& order, float pace) {
  if (!order.has_to()) {
    creatures().stop(id);
    return absl::OkStatus();
  }
  const absl::StatusOr<glm::vec3> to = checked_point("to", order.to());
  if (!to.ok()) return to.status();
  return order.teleport() ? creatures().teleport(id, *to) : creatures().move(id, *to, pace);
}

absl::Status Holds::handle(const v1::MoveHeldNpc& order) {
  const absl::StatusOr<NpcId> npc = held_npc(order.npc_id());
  if (!npc.ok()) return npc.status();
  if (auto pace = check_number("pace", order.pace(), 0, kHeldPaceMax); !pace.ok()) return pace;
  const absl::StatusOr<glm::vec3> face = checked_point("face", order.face());
  if (!face.ok()) return face.status();
  if (order.teleport() && !order.has_to()) {
    return absl::InvalidArgumentError("a teleport needs somewhere to go; give 'to'");
  }
  const float pace = order.pace() > 0 ? order.pace() : 1;
  absl::Status moved =
      is_creature(*npc) ? move_creature(*npc, order, pace) : move_person(*npc, order, pace);
  if (!moved.ok()) return moved;

  Hold& hold = renew(*npc);
  hold.face = order.has_face() ? std::optional(nav::xz(*face)) : std::nullopt;
  hold.stranded = false;
  hold.moving = true;
  settle(*npc, hold);
  return absl::OkStatus();
}

absl::Status Holds::handle(const v1::AnimateHeldNpc& order) {
  Town& town = services_.town;
  const absl::StatusOr<NpcId> npc = held_npc(order.npc_id());
  if (!npc.ok()) return npc.status();
  const absl::StatusOr<std::size_t> animation =
      index_in(town.world.program.animations(), "animation", order.animation());
  if (!animation.ok()) {
    return absl::NotFoundError(fmt::format("{} (the world file's director.animations adds more)",
                                           std::string(animation.status().message())));
  }
  if (auto line = check_text("line", order.line()); !line.ok()) return line;
  if (auto cue = check_text("cue", order.cue()); !cue.ok()) return cue;

  Hold& hold = renew(*npc);
  if (order.has_animation()) {
    hold.animation = *animation;
    play(*npc, hold.animation);
  }
  const auto announce = [&](proto::NpcEvent::Kind kind, const std::string& text) {
    if (text.empty()) return;
    proto::NpcEvent event{kind, *npc, proto::kNoAvatar, text};
    if (is_creature(*npc)) return creatures().announce(std::move(event));
    town.replicator.announce(std::move(event));
  };
  announce(proto::NpcEvent::Kind::kLine, order.line());
  announce(proto::NpcEvent::Kind::kCue, order.cue());
  return absl::OkStatus();
}

absl::Status Holds::handle(const v1::ReleaseNpc& order) {
  const absl::StatusOr<NpcId> npc = held_npc(order.npc_id());
  if (npc.ok()) release(*npc, "order");
  return npc.status();
}

void Holds::advance(std::span<const DetourNews> news) {
  if (holds_.empty()) return;
  for (const DetourNews& item : news) {
    if (item.borrower != Borrower::kDirector || item.kind != DetourNews::Kind::kNoWay) continue;
    if (const auto hold = holds_.find(item.npc); hold != holds_.end()) hold->second.stranded = true;
  }
  std::vector<NpcId> lapsed;
  for (auto& [npc, hold] : holds_) {
    settle(npc, hold);
    if (services_.town.tick >= hold.ends) lapsed.push_back(npc);
  }
  for (const NpcId npc : lapsed) release(npc, "lease");
}

bool Holds::is_stranded(NpcId npc) const {
  const auto hold = holds_.find(npc);
  return hold != holds_.end() && hold->second.stranded;
}

void Holds::Hold::serialize(StateStream& stream) {
  stream.field_within(lease_ticks, 1, proto::Tick{kLeaseMaxS} * proto::kTicksPerSecond,
                      "a hold's lease");
  stream.fields(ends, face, moving);
  const unsigned flags = stream.value<std::uint8_t>((stranded ? 1 : 0) | (real_time ? 2 : 0));
  if (stream.reading()) {
    stranded = (flags & 1) != 0;
    real_time = (flags & 2) != 0;
  }
  stream.require(!face || nav::xz_length(*face) <= 2 * nav::kLevelExtentMaxM,
                 "what a held NPC faces");
}

void Holds::serialize_rest_of(Hold& hold, StateStream& stream) const {
  const Town& town = services_.town;
  stream.require(hold.ends <= town.tick + hold.lease_ticks, "the end of a hold");
  serialize_animation(town.world, hold.animation, stream);
  if (!stream.value(hold.goal.has_value())) return;
  serialize_goal(town.mesh, hold.goal ? *hold.goal : hold.goal.emplace(), stream);
  stream.require(hold.goal->pace > 0 && hold.goal->pace <= kHeldPaceMax, "a held NPC's pace");
}

void Holds::serialize(StateStream& stream) {
  stream.fields(holds_);
  for (auto& [npc, hold] : holds_) {
    const std::optional<CreatureInfo> creature = find_creature(services_.town, npc);
    stream.require(creature ? creature->held : services_.town.roster.is_living(npc), "a held NPC");
    serialize_rest_of(hold, stream);
  }
}

void Holds::carry_traveller(NpcId npc, StateStream& stream) {
  if (!stream.value(holds_.contains(npc))) return;
  stream.fields(holds_[npc]);
  serialize_rest_of(holds_[npc], stream);
  // In a town that is sped up, the handover may have taken more ticks than the whole lease.
  if (stream.reading() && holds_[npc].real_time) renew(npc);
}

}  // namespace townsfolk::sim
