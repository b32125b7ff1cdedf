#pragma once

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/state_stream.h"
#include "server/world/world.h"

namespace townsfolk::sim {

// Who lives in the town. Inside the simulation an NPC is a slot, which indexes every array. For
// those of the world file it is also their id. Those who are spawned take spare slots, which are
// used again, so whatever leaves the simulation or is remembered goes by id_of().
class Roster {
 public:
  // After a reload, the removed stay away and the spawned stay on, if their entry does.
  Roster(const world::World& world, const Roster* previous);

  std::uint32_t slot_count() const { return file_slots_ + spawned_.size(); }
  std::uint32_t living_count() const { return living_count_; }
  std::uint32_t spawned_count() const { return slots_.size(); }
  bool is_living(world::NpcId npc) const { return npc < living_.size() && living_[npc]; }
  std::vector<world::NpcId> living() const;

  // These hold for one who was removed too, until its tick ends.
  proto::NpcId id_of(world::NpcId npc) const { return npc < file_slots_ ? npc : spawned(npc).id; }
  // Of one who was spawned, only what its entry says holds: not `first`, `count` or `name`.
  const world::Group& group_of(world::NpcId npc) const;
  world::PlaceId home(world::NpcId npc) const;
  std::string name_of(world::NpcId npc) const;
  float speed_m_s(world::NpcId npc) const;
  float lateness(world::NpcId npc) const { return world_.lateness(id_of(npc)); }
  // Where a row would send it from there, if no place were full.
  world::PlaceId nearest_place(world::NpcId npc, world::DestinationId go,
                               const nav::GroundPoint& from) const;

  // The slot of a living NPC, by its id; or by its name, or else its id in decimal.
  std::optional<world::NpcId> slot_of(proto::NpcId id) const;
  std::optional<world::NpcId> find(std::string_view name_or_id) const;
  // Its slot in the town before the reload that made this one, if it lived there.
  std::optional<world::NpcId> former_slot(world::NpcId npc) const;

  // A fresh id from proto::kFirstPassingId on, for a creature. Nothing once they have run out.
  std::optional<proto::NpcId> issue_id();
  bool has_spare_slot() const { return !free_.empty(); }
  bool has_room() const { return has_spare_slot() && has_ids_left(); }
  // Only Population calls these, so that every module hears. `add` needs room.
  world::NpcId add(std::uint32_t entry, std::string name);
  void remove(world::NpcId npc);
  // One who has its id already, and does not live here. If it was spawned, it needs a spare slot,
  // and its home is drawn unless one is given.
  world::NpcId admit(proto::NpcId id, std::uint32_t entry, std::string name, world::PlaceId home);
  // Lets the slots of those removed in this tick be used again.
  void end_tick();

  // Of `shares` districts, each issues the ids that leave its own remainder.
  void share_ids(std::uint32_t share, std::uint32_t shares) {
    id_share_ = share;
    id_shares_ = shares;
  }
  void skip_ids_to(proto::NpcId id) { next_id_ = std::max(next_id_, id); }
  proto::NpcId next_id() const { return next_id_; }

  void serialize_shared(StateStream& stream);

 private:
  struct Spawned {
    proto::NpcId id = proto::kNoNpc;
    std::uint32_t entry = 0;
    world::PlaceId home = world::kNoPlace;
    std::string name;
    world::NpcId former_slot = proto::kNoNpc;
  };

  const Spawned& spawned(world::NpcId npc) const { return spawned_[npc - file_slots_]; }
  bool has_ids_left() const { return next_id_ <= proto::kNoNpc - id_shares_; }
  world::PlaceId home_of(const Spawned& newcomer) const;
  world::NpcId seat(Spawned newcomer);
  void inherit(const Roster& previous);
  void serialize_spawned(world::NpcId npc, StateStream& stream);
  void index_what_was_read(const StateStream& stream);

  const world::World& world_;
  std::uint32_t file_slots_;
  std::uint32_t former_file_slots_ = 0;
  std::vector<bool> living_;
  std::uint32_t living_count_ = 0;
  std::vector<Spawned> spawned_;
  absl::flat_hash_map<proto::NpcId, world::NpcId> slots_;  // Of the spawned.
  std::deque<world::NpcId> free_;
  std::vector<world::NpcId> freed_;
  proto::NpcId next_id_ = proto::kFirstPassingId;
  std::uint32_t id_share_ = 0;
  std::uint32_t id_shares_ = 1;
};

}  // namespace townsfolk::sim
