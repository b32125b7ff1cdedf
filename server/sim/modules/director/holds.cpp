#include "server/sim/modules/director/holds.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "server/sim/module/order_checks.h"
#include "server/sim/modules/director/director.pb.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/snapshot/writer.h"
#include "townsfolk/v1/order.pb.h"

namespace townsfolk::sim {
namespace {

constexpr float kLeaseDefaultS = 10;
constexpr int kLeaseMaxS = 600;
constexpr float kHeldPaceMax = 6;

}  // namespace

Holds::Holds(Town& town, OrderHandlers& orders) : town_(town) {
  orders.add("hold_npc", [this](const proto::Order& order) {
    return outcome_of(hold(order.message->hold_npc()));
  });
  orders.add("move_held_npc", [this](const proto::Order& order) {
    return outcome_of(move(order.message->move_held_npc()));
  });
  orders.add("animate_held_npc", [this](const proto::Order& order) {
    return outcome_of(animate(order.message->animate_held_npc()));
  });
  orders.add("release_npc", [this](const proto::Order& order) {
    const absl::StatusOr<Slot> entity = held_entity(order.message->release_npc().npc_id());
    if (entity.ok()) release(*entity, "order");
    return outcome_of(entity.status());
  });
  Hooks& hooks = town.hooks;
  hooks.entered.connect([this](auto npcs, Entry entry) { on_entered(npcs, entry); });
  hooks.leaving.connect([this](Slot npc) { holds_.erase(town_.roster.id_of(npc)); });
  // Only an order can remove a held creature.
  hooks.order_applied.connect([this](const proto::Order& order) {
    if (order.message->has_remove_npc()) holds_.erase(order.message->remove_npc().npc_id());
  });
  hooks.extra_tick.connect([this] { extend_real_time_leases(1); });
  hooks.ticks_skipped.connect([this](proto::Tick ticks) { extend_real_time_leases(ticks); });
  hooks.react.connect([this](const TickEvents&) { advance(); });
  add_section();
}

absl::StatusOr<Slot> Holds::held_entity(proto::NpcId id) const {
  absl::StatusOr<Slot> entity = living_entity(town_, id);
  if (!entity.ok() || holds_.contains(id)) return entity;
  return absl::FailedPreconditionError(
      fmt::format("NPC {} is not held, or its lease has run out; hold it first", id));
}

Holds::Hold& Holds::renew(proto::NpcId id) {
  Hold& hold = holds_.at(id);
  hold.end_tick = town_.tick + hold.lease_ticks;
  return hold;
}

void Holds::extend_real_time_leases(proto::Tick ticks) {
  for (auto& [id, hold] : holds_) {
    if (!hold.real_time) continue;
    hold.end_tick = std::min(hold.end_tick + ticks, town_.tick + hold.lease_ticks);
  }
}

void Holds::release(Slot entity, std::string_view reason) {
  holds_.erase(entities_.id_of(entity));
  if (town_.recording) town_.note(entity, "released", {{"reason", std::string(reason)}});
  entities_.control(entity).release(entity);
}

void Holds::face_if_standing(Slot entity, Hold& hold) {
  BodyControl& control = entities_.control(entity);
  if (!hold.face || control.state(entity).moving) return;
  control.face(entity, *hold.face);
  hold.face.reset();
}

absl::Status Holds::hold(const v1::HoldNpc& order) {
  const absl::StatusOr<Slot> entity = living_entity(town_, order.npc_id());
  absl::Status status = entity.status();
  status.Update(check_number("lease_s", order.lease_s(), 0, kLeaseMaxS));
  if (!status.ok()) return status;

  const auto [entry, fresh] = holds_.try_emplace(order.npc_id());
  const float lease_s = order.lease_s() > 0 ? order.lease_s() : kLeaseDefaultS;
  entry->second.lease_ticks = std::max(std::lround(lease_s * proto::kTicksPerSecond), 1L);
  entry->second.real_time = order.real_time();
  renew(order.npc_id());
  if (fresh) {
    entities_.control(*entity).hold(*entity);
    town_.note(*entity, "held");
  }
  return status;
}

absl::Status Holds::move(const v1::MoveHeldNpc& order) {
  const absl::StatusOr<Slot> entity = held_entity(order.npc_id());
  const absl::StatusOr<glm::vec3> face = checked_point("face", order.face());
  const absl::StatusOr<glm::vec3> to = checked_point("to", order.to());
  absl::Status status = entity.status();
  status.Update(check_number("pace", order.pace(), 0, kHeldPaceMax));
  status.Update(face.status());
  status.Update(to.status());
  if (!status.ok()) return status;

  BodyControl& control = entities_.control(*entity);
  if (order.has_to()) {
    status = order.teleport() ? control.teleport(*entity, *to)
                              : control.move(*entity, *to, order.pace() > 0 ? order.pace() : 1);
  } else if (order.teleport()) {
    status = absl::InvalidArgumentError("a teleport needs somewhere to go; give 'to'");
  } else {
    control.stop(*entity);
  }
  if (!status.ok()) return status;

  Hold& hold = renew(order.npc_id());
  hold.face = order.has_face() ? std::optional(nav::xz(*face)) : std::nullopt;
  face_if_standing(*entity, hold);
  return status;
}

absl::Status Holds::animate(const v1::AnimateHeldNpc& order) {
  const absl::StatusOr<Slot> entity = held_entity(order.npc_id());
  if (!entity.ok()) return entity.status();
  const absl::StatusOr<std::size_t> animation =
      index_in(town_.world.program.animations(), "animation", order.animation());
  if (!animation.ok()) {
    return absl::NotFoundError(fmt::format("{} (the world file's director.animations adds more)",
                                           std::string(animation.status().message())));
  }
  if (auto line = check_text("line", order.line()); !line.ok()) return line;
  if (auto cue = check_text("cue", order.cue()); !cue.ok()) return cue;

  renew(order.npc_id());
  if (order.has_animation()) entities_.set_animation(*entity, *animation);
  const auto announce = [&](proto::NpcEvent::Kind kind, const std::string& text) {
    if (!text.empty()) town_.replicator.announce(*entity, kind, proto::kNoAvatar, text);
  };
  announce(proto::NpcEvent::Kind::kLine, order.line());
  announce(proto::NpcEvent::Kind::kCue, order.cue());
  return absl::OkStatus();
}

void Holds::advance() {
  std::vector<Slot> expired;
  for (auto& [id, hold] : holds_) {
    const Slot entity = entities_.slot_of(id).value();
    face_if_standing(entity, hold);
    if (town_.tick >= hold.end_tick) expired.push_back(entity);
  }
  for (const Slot entity : expired) release(entity, "lease");
}

void Holds::add_section() {
  town_.sections.add("holds")
      .town<saved::CreatureHolds>([this](auto& out, SnapshotWriter&) { save_creatures(out); },
                                  std::bind_front(&Holds::load_creatures, this))
      .npcs<saved::Hold>(
          [this](Slot npc, saved::Hold& out, SnapshotWriter&) {
            const auto hold = holds_.find(town_.roster.id_of(npc));
            if (hold != holds_.end()) save(hold->second, out);
            return hold != holds_.end();
          },
          std::bind_front(&Holds::load, this))
      .among([this] {
        std::vector<Slot> npcs;
        for (const auto& [id, hold] : holds_) {
          if (const std::optional<Slot> npc = town_.roster.slot_of(id)) npcs.push_back(*npc);
        }
        return npcs;
      });
}

void Holds::save(const Hold& hold, saved::Hold& out) {
  out.set_lease_ticks(hold.lease_ticks);
  out.set_end_tick(hold.end_tick);
  out.set_real_time(hold.real_time);
  if (hold.face) SnapshotWriter::write(*hold.face, *out.mutable_face());
}

void Holds::load(Slot entity, const saved::Hold& in, const SnapshotReader& reader) {
  reader.require(!reader.exact || entities_.control(entity).state(entity).held, "hold");
  const proto::Tick lease_ticks =
      reader.within(in.lease_ticks(), 1, proto::Tick{kLeaseMaxS} * proto::kTicksPerSecond, "lease");
  holds_[entities_.id_of(entity)] = {
      .lease_ticks = lease_ticks,
      .end_tick = std::min(reader.tick(in.end_tick()), town_.tick + lease_ticks),
      .real_time = in.real_time(),
      .face = in.has_face() ? std::optional(nav::xz(reader.read(in.face()))) : std::nullopt};
}

void Holds::save_creatures(saved::CreatureHolds& out) const {
  for (const auto& [id, hold] : holds_) {
    if (!entities_.creatures().contains(id)) continue;
    saved::CreatureHolds::Entry& entry = *out.add_holds();
    entry.set_creature(id);
    save(hold, *entry.mutable_hold());
  }
}

void Holds::load_creatures(const saved::CreatureHolds& in, const SnapshotReader& reader) {
  for (const saved::CreatureHolds::Entry& entry : in.holds()) {
    const auto creature = entities_.creatures().find(entry.creature());
    if (creature != entities_.creatures().end()) load(creature->second, entry.hold(), reader);
  }
}

void Holds::match_lease(Slot entity) {
  BodyControl& control = entities_.control(entity);
  const bool has_lease = holds_.contains(entities_.id_of(entity));
  if (has_lease == control.state(entity).held) return;
  if (has_lease) {
    control.hold(entity);
  } else {
    control.release(entity);
  }
}

void Holds::on_entered(std::span<const Slot> npcs, Entry entry) {
  if (entry != Entry::kReload && entry != Entry::kHandOver) return;
  for (const Slot npc : npcs) match_lease(npc);
  if (entry == Entry::kReload) {
    absl::erase_if(holds_, [&](const auto& hold) { return !entities_.slot_of(hold.first); });
    for (const auto& [id, creature] : entities_.creatures()) match_lease(creature);
    return;
  }
  // In a town that is sped up, the hand-over may have taken more ticks than the whole lease.
  const auto hold = holds_.find(entities_.id_of(npcs.front()));
  if (hold != holds_.end() && hold->second.real_time) renew(hold->first);
}

}  // namespace townsfolk::sim
