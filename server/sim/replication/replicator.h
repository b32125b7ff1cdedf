#pragma once

#include <span>
#include <string>
#include <vector>

#include "aoi/prefetch.h"
#include "proto/changes.h"
#include "server/sim/entity/chunks.h"
#include "server/sim/entity/entities.h"

namespace townsfolk::sim {

// Turns what has changed in the entities' columns into a tick's Changes. What it remembers of its
// readers is not saved: in a town that was just loaded, they know of no entity.
class Replicator {
 public:
  Replicator(const world::World& world, Entities& entities);

  // The event's performer is an id.
  void announce(proto::PlaceEvent event) { pending_.place_events.push_back(event); }
  void announce(Slot entity, proto::NpcEvent::Kind kind, proto::AvatarId avatar = proto::kNoAvatar,
                std::string text = {});
  // Nobody has moved for so many ticks.
  void skip(proto::Tick ticks);
  // Readers are taken to know of no entity, no property and no event.
  void show_everyone();

  // For a mover that has just chosen a velocity, which the body keeps for `straight_ticks`. Adds a
  // new anchor to `renewed` if the last one would drift too far in that time. Several threads may
  // call this for different entities, and then one hands their lists to add_anchors().
  void renew_anchor_if_stale(Slot entity, proto::NpcId id, proto::Tick tick,
                             const Transform& transform, int straight_ticks,
                             std::vector<proto::AnchorChange>& renewed) {
    const glm::vec3 velocity = transform.velocity_m_s;
    // The error grows evenly, so it is worst at the end.
    const glm::vec3 end = transform.position +
                          velocity * (static_cast<float>(straight_ticks) / proto::kTicksPerSecond);
    proto::Anchor& anchor = anchors_[entity];
    if (!proto::anchor_is_stale(anchor, tick + straight_ticks, end, velocity) || !known_[entity]) {
      return;
    }
    anchor = proto::make_anchor(tick, transform.position, velocity, transform.facing);
    renewed.push_back({id, anchor});
  }
  void prefetch_anchor(Slot entity) const {
    // An anchor may lie across two cache lines.
    aoi::prefetch(&anchors_[entity]);
    aoi::prefetch(&anchors_[entity].heading);
  }
  void add_anchors(std::span<const proto::AnchorChange> renewed);

  // `moved` is in order, and holds only NPCs who were out of doors when the crowd stepped. It is
  // empty for the commands of a paused town.
  proto::Changes finish_tick(proto::Tick tick, std::span<const nav::AgentIndex> moved);

  // Adds the last anchor of each visible entity that is moving.
  void append_moving_anchors(std::vector<proto::AnchorChange>& anchors) const;
  // The true state of the visible entities: the NPCs, and then the creatures.
  proto::Truth truth(const proto::TruthScope& scope) const;

 private:
  // Gives nothing if it would be quicker to visit everyone.
  std::optional<std::vector<nav::AgentIndex>> find_npcs_in(const proto::TruthScope& scope) const;
  void publish_removals();
  void publish_properties();
  void publish_changed(Slot entity, proto::Tick tick);
  void publish_appearance(Slot entity, std::uint16_t flags, proto::Tick tick);
  proto::Anchor current_anchor(Slot entity, proto::Tick tick) const;
  proto::Anchor anchor_for(Slot npc, const nav::Motion& motion, proto::Tick tick) const;
  void renew_crowd_anchors(proto::Tick tick, std::span<const nav::AgentIndex> moved,
                           std::vector<proto::AnchorChange>& renewed);

  std::uint64_t seed_;
  Entities& entities_;
  // By slot: whether the readers have had its Appearance, and no Disappearance since.
  std::vector<bool> known_;
  bool world_properties_known_ = false;
  // By slot: the last anchor that the readers had.
  base::AlignedVector<proto::Anchor> anchors_;
  Chunks<proto::AnchorChange> renewed_;
  proto::Changes pending_;
};

}  // namespace townsfolk::sim
