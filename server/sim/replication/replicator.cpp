#include "server/sim/replication/replicator.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "aoi/prefetch.h"
#include "server/sim/town/serialize.h"

namespace townsfolk::sim {

using proto::NpcId;

Replicator::Replicator(const world::World& world, const Roster& roster, const nav::Crowd& crowd)
    : world_(world),
      roster_(roster),
      crowd_(crowd),
      flags_(roster.slot_count(), kIndoors),
      doings_(roster.slot_count()),
      anchors_(roster.slot_count()),
      npcs_by_activity_(world.templates.size() + 1) {
  for (const NpcId npc : roster.living()) {
    flags_[npc] = 0;
    ++npcs_by_activity_[0];
    touch(npc);
  }
}

void Replicator::add(NpcId npc) {
  flags_[npc] = (flags_[npc] & kTouched) | kNewcomer;
  doings_[npc] = {};
  ++npcs_by_activity_[0];
  touch(npc);
}

void Replicator::add_traveller(NpcId npc) {
  add(npc);
  mark_traveller(npc);
}

void Replicator::skip(proto::Tick ticks) {
  for (NpcId npc = 0; npc < flags_.size(); ++npc) {
    if (!indoors(npc)) anchors_[npc].tick += static_cast<std::uint32_t>(ticks);
  }
}

void Replicator::remove(NpcId npc) {
  --npcs_by_activity_[doings_[npc].activity];
  if (indoors(npc)) --indoors_count_;
  flags_[npc] |= kIndoors;
  touch(npc);
}

void Replicator::announce(proto::PlaceEvent event) {
  if (event.performer != proto::kNoNpc) event.performer = roster_.id_of(event.performer);
  pending_.place_events.push_back(event);
}

void Replicator::announce(proto::NpcEvent event) {
  event.npc = roster_.id_of(event.npc);
  pending_.npc_events.push_back(std::move(event));
}

void Replicator::touch(NpcId npc) {
  if ((flags_[npc] & kTouched) == 0) touched_.push_back(npc);
  flags_[npc] |= kTouched;
}

void Replicator::set_activity(NpcId npc, proto::NameId activity, proto::Tick tick) {
  --npcs_by_activity_[doings_[npc].activity];
  ++npcs_by_activity_[activity];
  doings_[npc] = {activity, 0, tick, doings_[npc].feeling};
  if ((flags_[npc] & kAside) == 0) touch(npc);
}

void Replicator::set_animation(NpcId npc, proto::NameId animation) {
  const bool changed = std::exchange(doings_[npc].animation, animation) != animation;
  if (changed && (flags_[npc] & kAside) == 0) touch(npc);
}

void Replicator::set_feeling(NpcId npc, proto::Feeling feeling) {
  if (std::exchange(doings_[npc].feeling, feeling) == feeling) return;
  if ((flags_[npc] & kAside) != 0) asides_.at(npc).feeling = feeling;
  touch(npc);
}

void Replicator::show_aside(NpcId npc, const proto::Doing& doing) {
  asides_[npc] = {doing.activity, doing.animation, doing.activity_start, doings_[npc].feeling};
  flags_[npc] |= kAside;
  touch(npc);
}

void Replicator::set_aside_animation(NpcId npc, proto::NameId animation) {
  if (std::exchange(asides_.at(npc).animation, animation) != animation) touch(npc);
}

void Replicator::end_aside(NpcId npc) {
  asides_.erase(npc);
  flags_[npc] &= ~kAside;
  touch(npc);
}

void Replicator::set_indoors(NpcId npc, bool indoors) {
  if (this->indoors(npc) == indoors) return;
  flags_[npc] ^= kIndoors;
  indoors_count_ += indoors ? 1 : -1;
  touch(npc);
}

void Replicator::mark_teleported(NpcId npc) {
  flags_[npc] |= kTeleported;
  touch(npc);
}

const proto::Doing& Replicator::shown(NpcId npc) const {
  return (flags_[npc] & kAside) != 0 ? asides_.at(npc) : doings_[npc];
}

proto::Anchor Replicator::present_anchor(NpcId npc, proto::Tick tick) const {
  const glm::vec3 velocity = crowd_.velocity(npc);
  // A walker's facing is not sent, and reading it would miss the cache.
  const bool walks = std::abs(velocity.x) + std::abs(velocity.z) > 0.1F;
  return proto::make_anchor(tick, crowd_.coordinates(npc), velocity,
                            walks ? nav::xz(velocity) : crowd_.facing(npc));
}

void Replicator::publish_touched(NpcId npc, proto::Tick tick) {
  const std::uint8_t flags = flags_[npc];
  const bool outdoors = (flags & kIndoors) == 0;
  const bool known = (flags & kKnownOutdoors) != 0;
  flags_[npc] = (flags & (kIndoors | kAside)) | (outdoors ? kKnownOutdoors : 0);
  const proto::NpcId id = roster_.id_of(npc);
  if (!outdoors) {
    using enum proto::Disappearance::Reason;
    const auto not_here = (flags & kTraveller) != 0 ? kGoneElsewhere : kRemoved;
    if (known)
      pending_.disappeared.push_back({id, roster_.is_living(npc) ? kWentIndoors : not_here});
  } else if (!known) {
    using enum proto::Appearance::Reason;
    const auto looks =
        static_cast<std::uint32_t>(Random(world_.seed, id, purpose("appearance")).bits());
    const auto is_new = (flags & kTraveller) != 0 ? kWasElsewhere : kSpawned;
    anchors_[npc] = present_anchor(npc, tick);
    pending_.appeared.push_back({id, roster_.group_of(npc).role, looks, anchors_[npc], shown(npc),
                                 (flags & kNewcomer) != 0 ? is_new : kCameOut});
    if (std::string name = roster_.name_of(npc); !name.empty()) {
      pending_.names.push_back({id, std::move(name)});
    }
  } else {
    if ((flags & kTeleported) != 0) {
      anchors_[npc] = present_anchor(npc, tick);
      pending_.anchors.push_back({id, anchors_[npc], true});
    }
    pending_.doings.push_back({id, shown(npc)});
  }
}

void Replicator::renew_stale_anchors(proto::Tick tick, std::span<const NpcId> moved,
                                     std::vector<proto::AnchorChange>& renewed) {
  const auto fetch = [&](NpcId npc) {
    crowd_.prefetch(npc);
    aoi::prefetch(&anchors_[npc]);
  };
  for_each_fetched(moved, fetch, [&](NpcId npc) {
    proto::Anchor& anchor = anchors_[npc];
    const glm::vec3 velocity = crowd_.velocity(npc);
    const bool stale = proto::anchor_is_stale(anchor, tick, crowd_.coordinates(npc), velocity);
    const bool standing = velocity.x == 0 && velocity.z == 0;
    if ((!stale && !standing) || indoors(npc)) return;
    const proto::Anchor present = present_anchor(npc, tick);
    if (!stale && present.heading == anchor.heading) return;
    anchor = present;
    renewed.push_back({roster_.id_of(npc), present});
  });
}

proto::Changes Replicator::finish_tick(proto::Tick tick, std::span<const NpcId> moved) {
  constexpr std::size_t kChunkNpcs = 2048;
  for (const NpcId npc : touched_) publish_touched(npc, tick);
  touched_.clear();
  renewed_.run(moved, kChunkNpcs, [&](std::span<const NpcId> chunk, auto& renewed) {
    renew_stale_anchors(tick, chunk, renewed);
  });
  renewed_.append_to(pending_.anchors);
  pending_.tick = tick;
  return std::exchange(pending_, {});
}

void Replicator::show_everyone() {
  pending_.place_events.clear();
  for (const NpcId npc : roster_.living()) {
    flags_[npc] &= ~kKnownOutdoors;
    if (!indoors(npc)) touch(npc);
  }
}

void Replicator::serialize_doing(proto::Doing& carried, StateStream& stream) const {
  serialize_activity(world_, carried.activity, stream);
  serialize_animation(world_, carried.animation, stream);
  serialize_tick(carried.activity_start, stream);
  stream.field_below(carried.feeling.emotion, world_.emotions.size(), "an emotion");
  stream.field_below(carried.feeling.expression, world_.expressions.size(), "an expression");
  stream.fields(carried.feeling.intensity);
}

void Replicator::serialize_shared(StateStream& stream) {
  serialize_entries(asides_, stream, [&](NpcId& npc, proto::Doing& aside) {
    stream.field_below(npc, flags_.size(), "an NPC");
    serialize_doing(aside, stream);
  });
  if (!stream.reading()) return;
  std::ranges::fill(flags_, kIndoors);
  for (const auto& [npc, aside] : asides_) flags_[npc] |= kAside;
  std::ranges::fill(npcs_by_activity_, 0);
  indoors_count_ = 0;
  touched_.clear();
  pending_ = {};
}

void Replicator::serialize(NpcId npc, StateStream& stream) {
  const bool is_indoors = stream.value(indoors(npc));
  serialize_doing(doings_[npc], stream);
  if (!stream.reading()) return;
  ++npcs_by_activity_[doings_[npc].activity];
  if (is_indoors) {
    ++indoors_count_;
  } else {
    flags_[npc] &= ~kIndoors;
  }
  stream.require(is_indoors == (crowd_.state(npc) == nav::MoveState::kAbsent), "being indoors");
}

void Replicator::carry_traveller(NpcId npc, StateStream& stream) {
  proto::Doing carried = doings_[npc];
  serialize_doing(carried, stream);
  if (!stream.reading()) return;
  set_activity(npc, carried.activity, carried.activity_start);
  doings_[npc] = carried;
  set_indoors(npc, crowd_.state(npc) == nav::MoveState::kAbsent);
}

}  // namespace townsfolk::sim
