#include "server/sim/replication/replicator.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace townsfolk::sim {
namespace {

proto::Disappearance::Reason reason_for_removal(Entities::Cause cause) {
  using Reason = proto::Disappearance::Reason;
  switch (cause) {
    case Entities::Cause::kHandOver:
      return Reason::kGoneElsewhere;
    case Entities::Cause::kOldAge:
      return Reason::kOldAge;
    case Entities::Cause::kStarved:
      return Reason::kStarved;
    case Entities::Cause::kEaten:
      return Reason::kEaten;
    case Entities::Cause::kEmigrated:
      return Reason::kEmigrated;
    default:
      return Reason::kRemoved;
  }
}

// The anchor must serve until the crowd lists the NPC again.
bool is_stale(const proto::Anchor& anchor, const nav::Motion& motion, proto::Tick tick) {
  return proto::anchor_is_stale(anchor, tick, motion.position, motion.velocity_m_s,
                                std::max(motion.straight_ticks, 1));
}

}  // namespace

Replicator::Replicator(const world::World& world, Entities& entities)
    : seed_(world.seed),
      entities_(entities),
      known_(entities.slot_count()),
      anchors_(entities.slot_count()) {}

void Replicator::announce(Slot entity, proto::NpcEvent::Kind kind, proto::AvatarId avatar,
                          std::string text) {
  pending_.npc_events.push_back({kind, entities_.id_of(entity), avatar, std::move(text)});
}

void Replicator::skip(proto::Tick ticks) {
  for (proto::Anchor& anchor : anchors_) anchor.tick += static_cast<std::uint32_t>(ticks);
}

void Replicator::show_everyone() {
  pending_.place_events.clear();
  world_properties_known_ = false;
  for (std::uint32_t index = 0; index < known_.size(); ++index) {
    const Slot entity(index);
    if (!entities_.is_present(entity)) continue;
    known_[entity] = false;
    if (entities_.is_visible(entity)) entities_.mark(entity, 0);
  }
}

void Replicator::add_anchors(std::span<const proto::AnchorChange> renewed) {
  pending_.anchors.insert(pending_.anchors.end(), renewed.begin(), renewed.end());
}

proto::Changes Replicator::finish_tick(proto::Tick tick, std::span<const nav::AgentIndex> moved) {
  constexpr std::size_t kChunkNpcs = 2048;
  publish_removals();
  publish_properties();
  for_each_fetched<Slot>(
      entities_.changed_, [&](Slot entity) { entities_.prefetch_doing(entity); },
      [&](Slot entity) { publish_changed(entity, tick); });
  entities_.changed_.clear();
  renewed_.run(moved, kChunkNpcs, [&](std::span<const nav::AgentIndex> chunk, auto& renewed) {
    renew_crowd_anchors(tick, chunk, renewed);
  });
  renewed_.append_to(pending_.anchors);
  pending_.tick = tick;
  return std::exchange(pending_, {});
}

void Replicator::publish_removals() {
  for (const auto& [slot, id, cause] : entities_.removals_) {
    if (known_[slot]) pending_.disappeared.push_back({id, reason_for_removal(cause)});
    known_[slot] = false;
  }
  entities_.removals_.clear();
}

// An entity that appears in this tick is not known yet. Its Appearance brings all its properties.
void Replicator::publish_properties() {
  Properties& properties = entities_.properties_;
  for (const auto& [owner, id] : properties.take_changed()) {
    const bool of_world = owner == Properties::kWorld;
    if (of_world ? world_properties_known_ : known_[owner] && entities_.is_visible(owner)) {
      pending_.properties.push_back(
          {of_world ? proto::kNoNpc : entities_.id_of(owner), id, properties.shown(owner, id)});
    }
  }
  if (!std::exchange(world_properties_known_, true)) {
    properties.list(Properties::kWorld, proto::kNoNpc, pending_.properties);
  }
}

void Replicator::publish_changed(Slot entity, proto::Tick tick) {
  const std::uint16_t flags = entities_.flags_[entity];
  entities_.flags_[entity] &= Entities::kStateFlags;
  const bool visible = entities_.is_visible(entity);
  if (visible != known_[entity]) {
    known_[entity] = visible;
    if (visible) return publish_appearance(entity, flags, tick);
    pending_.disappeared.push_back(
        {entities_.id_of(entity), proto::Disappearance::Reason::kWentIndoors});
  }
  if (!visible) return;
  const proto::NpcId id = entities_.id_of(entity);
  if ((flags & Entities::kTransformChanged) != 0) {
    anchors_[entity] = current_anchor(entity, tick);
    pending_.anchors.push_back({id, anchors_[entity], (flags & Entities::kTeleported) != 0});
  }
  if ((flags & Entities::kDoingChanged) != 0) {
    pending_.doings.push_back({id, entities_.shown(entity)});
  }
}

void Replicator::publish_appearance(Slot entity, std::uint16_t flags, proto::Tick tick) {
  using Reason = proto::Appearance::Reason;
  Reason reason = Reason::kCameOut;
  if ((flags & Entities::kSpawned) != 0) reason = Reason::kSpawned;
  if ((flags & Entities::kBorn) != 0) reason = Reason::kBorn;
  if ((flags & Entities::kHandedOver) != 0) reason = Reason::kWasElsewhere;
  const proto::NpcId id = entities_.id_of(entity);
  const auto looks = static_cast<std::uint32_t>(Random(seed_, id, purpose("appearance")).bits());
  anchors_[entity] = current_anchor(entity, tick);
  pending_.appeared.push_back({id, entities_.role(entity), looks, anchors_[entity],
                               entities_.shown(entity), reason, entities_.length_mm(entity)});
  if (std::string name = entities_.name_of(entity); !name.empty()) {
    pending_.names.push_back({id, std::move(name)});
  }
  entities_.properties_.list(entity, id, pending_.properties);
}

proto::Anchor Replicator::current_anchor(Slot entity, proto::Tick tick) const {
  if (!entities_.is_creature(entity))
    return anchor_for(entity, entities_.crowd_.motion(entity), tick);
  const Transform now = entities_.transform(entity);
  return proto::make_anchor(tick, now.position, now.velocity_m_s, now.facing);
}

proto::Anchor Replicator::anchor_for(Slot npc, const nav::Motion& motion, proto::Tick tick) const {
  const glm::vec3 velocity = motion.velocity_m_s;
  // A walker's facing is not sent, and reading it from the crowd would miss the cache.
  const bool walks = std::abs(velocity.x) + std::abs(velocity.z) > 0.1F;
  return proto::make_anchor(tick, motion.position, velocity,
                            walks ? nav::xz(velocity) : entities_.crowd_.facing(npc));
}

void Replicator::renew_crowd_anchors(proto::Tick tick, std::span<const nav::AgentIndex> moved,
                                     std::vector<proto::AnchorChange>& renewed) {
  const nav::Crowd& crowd = entities_.crowd_;
  const auto renew = [&](Slot npc, const proto::Anchor& anchor) {
    anchors_[npc] = anchor;
    renewed.push_back({entities_.id_of(npc), anchor});
  };
  // Their facings are fetched while the walkers are dealt with.
  absl::InlinedVector<Slot, 256> standing;
  const auto fetch = [&](nav::AgentIndex agent) { prefetch_anchor(Slot(agent)); };
  crowd.for_each_motion(moved, fetch, [&](nav::AgentIndex agent, const nav::Motion& motion) {
    const Slot npc(agent);
    if (motion.velocity_m_s.x == 0 && motion.velocity_m_s.z == 0) {
      crowd.prefetch_for_order(npc);
      standing.push_back(npc);
    } else if (is_stale(anchors_[npc], motion, tick) && known_[npc]) {
      renew(npc, anchor_for(npc, motion, tick));
    }
  });
  for (const Slot npc : standing) {
    const nav::Motion motion = crowd.motion(npc);
    const proto::Anchor current = anchor_for(npc, motion, tick);
    const bool turned = current.heading != anchors_[npc].heading;
    if ((turned || is_stale(anchors_[npc], motion, tick)) && known_[npc]) renew(npc, current);
  }
}

void Replicator::append_moving_anchors(std::vector<proto::AnchorChange>& anchors) const {
  for (std::uint32_t index = 0; index < anchors_.size(); ++index) {
    const Slot entity(index);
    if (entities_.is_visible(entity) && anchors_[entity].moving()) {
      anchors.push_back({entities_.id_of(entity), anchors_[entity]});
    }
  }
}

std::optional<std::vector<nav::AgentIndex>> Replicator::find_npcs_in(
    const proto::TruthScope& scope) const {
  constexpr std::size_t kCostOfOneFound = 8;
  std::size_t count = 0;
  for (const auto& [centre, reach_m] : scope) count += entities_.crowd_.count_near(centre, reach_m);
  if (scope.empty() || count * kCostOfOneFound > entities_.slot_count()) return std::nullopt;
  std::vector<nav::AgentIndex> npcs;
  for (const auto& [centre, reach_m] : scope) {
    for (const nav::Located& one : entities_.crowd_.locate_near(centre, reach_m))
      npcs.push_back(one.agent);
  }
  std::ranges::sort(npcs);
  npcs.erase(std::unique(npcs.begin(), npcs.end()), npcs.end());
  return npcs;
}

proto::Truth Replicator::truth(const proto::TruthScope& scope) const {
  proto::Truth truth;
  const auto add = [&](Slot entity) {
    if (!entities_.is_visible(entity)) return;
    const proto::Doing& doing = entities_.shown(entity);
    truth.push_back(
        {entities_.id_of(entity), entities_.position(entity), doing.activity, doing.animation});
  };
  if (const auto npcs = find_npcs_in(scope)) {
    for (const nav::AgentIndex npc : *npcs) add(Slot(npc));
    for (const auto& [id, creature] : entities_.creatures()) add(creature);
    return truth;
  }
  truth.reserve(entities_.roster_.living_count() - entities_.indoors_count() +
                entities_.creatures().size());
  for (std::uint32_t index = 0; index < entities_.slot_count(); ++index) add(Slot(index));
  return truth;
}

}  // namespace townsfolk::sim
