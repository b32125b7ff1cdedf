#pragma once

#include <absl/container/btree_map.h>

#include <span>
#include <vector>

#include "base/huge_pages.h"
#include "proto/changes.h"
#include "server/nav/crowd/crowd.h"
#include "server/sim/entity/chunks.h"
#include "server/sim/entity/roster.h"

namespace townsfolk::sim {

// What each NPC is seen to do, and the difference from one tick to the next. It takes slots, and
// gives out ids.
class Replicator {
 public:
  Replicator(const world::World& world, const Roster& roster, const nav::Crowd& crowd);

  void add(proto::NpcId npc);
  void remove(proto::NpcId npc);
  // For one who comes from another district, and one who has just been removed to go to one.
  void add_traveller(proto::NpcId npc);
  void mark_traveller(proto::NpcId npc) { flags_[npc] |= kTraveller; }
  // Nobody has moved for so many ticks.
  void skip(proto::Tick ticks);

  // These take 0 for none.
  void set_activity(proto::NpcId npc, proto::NameId activity, proto::Tick tick);
  void set_animation(proto::NpcId npc, proto::NameId animation);
  // Shown whatever it is doing.
  void set_feeling(proto::NpcId npc, proto::Feeling feeling);
  // An aside, such as a greeting, is shown in place of the activity, which goes on under it.
  void show_aside(proto::NpcId npc, const proto::Doing& doing);
  void set_aside_animation(proto::NpcId npc, proto::NameId animation);
  void end_aside(proto::NpcId npc);
  void set_indoors(proto::NpcId npc, bool indoors);
  void mark_teleported(proto::NpcId npc);
  void announce(proto::PlaceEvent event);
  void announce(proto::NpcEvent event);

  bool indoors(proto::NpcId npc) const { return (flags_[npc] & kIndoors) != 0; }
  bool has_aside(proto::NpcId npc) const { return (flags_[npc] & kAside) != 0; }
  // Under any aside.
  const proto::Doing& doing(proto::NpcId npc) const { return doings_[npc]; }
  const proto::Anchor& anchor(proto::NpcId npc) const { return anchors_[npc]; }
  const proto::Doing& shown(proto::NpcId npc) const;
  std::span<const std::uint32_t> npcs_by_activity() const { return npcs_by_activity_; }
  std::uint32_t indoors_count() const { return indoors_count_; }

  // `moved` is in order, and holds only NPCs who were out of doors when the crowd stepped.
  proto::Changes finish_tick(proto::Tick tick, std::span<const proto::NpcId> moved);

  // Readers are taken to know of nobody, and of no event.
  void show_everyone();

  // Anchors are not state: after reading, nobody has been shown. The shared state is read first.
  void serialize_shared(StateStream& stream);
  void serialize(proto::NpcId npc, StateStream& stream);
  void carry_traveller(proto::NpcId npc, StateStream& stream);

 private:
  enum Flag : std::uint8_t {
    kIndoors = 1,
    kKnownOutdoors = 2,  // As the readers last heard.
    kAside = 4,
    kTouched = 8,
    kTeleported = 16,
    kNewcomer = 32,
    kTraveller = 64,
  };

  void touch(proto::NpcId npc);
  void serialize_doing(proto::Doing& carried, StateStream& stream) const;
  proto::Anchor present_anchor(proto::NpcId npc, proto::Tick tick) const;
  void publish_touched(proto::NpcId npc, proto::Tick tick);
  void renew_stale_anchors(proto::Tick tick, std::span<const proto::NpcId> moved,
                           std::vector<proto::AnchorChange>& renewed);

  const world::World& world_;
  const Roster& roster_;
  const nav::Crowd& crowd_;
  std::vector<std::uint8_t> flags_;
  base::HugeVector<proto::Doing> doings_;
  base::HugeVector<proto::Anchor> anchors_;
  absl::btree_map<proto::NpcId, proto::Doing> asides_;
  std::vector<std::uint32_t> npcs_by_activity_;
  std::uint32_t indoors_count_ = 0;

  std::vector<proto::NpcId> touched_;
  Chunks<proto::AnchorChange> renewed_;
  proto::Changes pending_;
};

}  // namespace townsfolk::sim
