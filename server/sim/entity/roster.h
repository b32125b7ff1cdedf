#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include <algorithm>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/slot.h"
#include "server/sim/snapshot/sections.h"
#include "server/world/rules/world.h"

namespace townsfolk::saved {
class Home;
class Roster;
}  // namespace townsfolk::saved

namespace townsfolk::sim {

// Who lives in the town. The slot of an NPC of the world file has the same number as its id. A
// spawned NPC takes a spare slot, which is used again after the NPC is removed.
class Roster {
 public:
  // Nobody lives in the town yet.
  explicit Roster(const world::World& world);
  // `loaded` is called once the roster of a whole town has been loaded.
  void add_sections(Sections& sections, std::function<void()> loaded);

  std::uint32_t slot_count() const { return file_slots_ + spawned_.size(); }
  std::uint32_t living_count() const { return living_count_; }
  std::uint32_t spawned_count() const { return slots_.size(); }
  // Any slot may be asked about.
  bool is_living(Slot npc) const { return npc.index() < living_.size() && living_[npc]; }
  std::vector<Slot> living() const;

  // The functions from here to shared_id_of() also work for a removed NPC until its tick ends.
  proto::NpcId id_of(Slot npc) const { return is_from_file(npc) ? npc.index() : spawned(npc).id; }
  // For a spawned NPC, the group's `first`, `count` and `name` mean nothing.
  const world::Group& group_of(Slot npc) const;
  world::PlaceId home(Slot npc) const;
  // `own` is kHome or another own destination. Gives kNoPlace if the NPC has no such place.
  world::PlaceId own_place(Slot npc, world::DestinationId own) const {
    return own == world::kHome ? home(npc) : own_places_[world::own_index(own)][npc];
  }
  std::string name_of(Slot npc) const;
  float speed_m_s(Slot npc) const;
  schedule::Lateness lateness(Slot npc) const { return world_.lateness(id_of(npc)); }
  // The ids of its party, the leader first, whether or not they live here. Each is also the number
  // of a slot. It is empty for an NPC with no party.
  std::span<const proto::NpcId> party_of(Slot npc) const {
    return world_.parties.members(world_.parties.of(id_of(npc)));
  }
  // For the random numbers that a party shares.
  proto::NpcId shared_id_of(Slot npc) const { return world_.parties.shared_id(id_of(npc)); }

  // Gives nothing unless the NPC is living.
  std::optional<Slot> slot_of(proto::NpcId id) const;
  // Finds a living NPC by its name, or else by its id in decimal.
  std::optional<Slot> find(std::string_view name_or_id) const;
  // The living spawned NPCs, by id.
  const absl::btree_map<proto::NpcId, Slot>& spawned_slots() const { return slots_; }
  // Gives those of them that have this name, in any letter case.
  std::vector<Slot> spawned_named(std::string_view name) const;

  // Picks these NPCs for saving or loading. They must be in order, and outlive the result.
  Sections::Npcs only(std::span<const Slot> npcs) const;

  // Gives a fresh id from proto::kFirstSpawnedId on, or nothing once they have run out.
  std::optional<proto::NpcId> issue_id();
  bool has_spare_slot() const { return !free_.empty(); }
  bool has_room() const { return has_spare_slot() && has_ids_left(); }
  // Whether the world has such an NPC, or the entry that it was spawned from.
  bool is_of_this_world(proto::NpcId id, std::uint32_t entry) const;

  // Only Population and the start of a town call the next four, so that every module hears.
  void admit_file_npcs();
  // The NPC must not live here already. A spawned one needs a spare slot, and its home is drawn.
  Slot admit(proto::NpcId id, std::uint32_t entry, std::string name);
  void remove(Slot npc);
  // Lets the slots of those removed in this tick be used again.
  void end_tick();

  // Of `shares` districts, each issues the ids that leave its own remainder.
  void share_ids(std::uint32_t share, std::uint32_t shares) {
    id_share_ = share;
    id_shares_ = shares;
  }
  void skip_ids_to(proto::NpcId id) { next_id_ = std::max(next_id_, id); }
  proto::NpcId next_id() const { return next_id_; }

 private:
  struct Spawned {
    proto::NpcId id = proto::kNoNpc;
    std::uint32_t entry = 0;
    world::PlaceId home = world::kNoPlace;
    std::string name;
  };

  bool is_from_file(Slot npc) const { return npc.index() < file_slots_; }
  const Spawned& spawned(Slot npc) const { return spawned_[npc.index() - file_slots_]; }
  bool has_ids_left() const { return next_id_ <= proto::kNoNpc - id_shares_; }
  world::PlaceId draw_place(Slot npc, world::DestinationId own) const;
  bool may_keep(Slot npc, world::DestinationId own, world::PlaceId place) const;
  // Those who have kept their own places come first, and the others share the room that is left.
  void share_out_own_places();
  void load_npc(Slot npc, const saved::Home& in, const SnapshotReader& reader);
  void save(saved::Roster& out) const;
  bool save_npc(Slot npc, saved::Home& out, NpcOutput& more) const;
  void load(const saved::Roster& in, const SnapshotReader& reader);
  void serialize_slot_order(StateStream& stream);

  const world::World& world_;
  std::uint32_t file_slots_;
  std::vector<bool> living_;
  std::uint32_t living_count_ = 0;
  std::vector<Spawned> spawned_;
  // By index into World::own_places, and by slot.
  std::vector<std::vector<world::PlaceId>> own_places_;
  // Whether each of those was loaded.
  std::vector<std::vector<bool>> is_own_place_kept_;
  // Of the spawned NPCs.
  absl::btree_map<proto::NpcId, Slot> slots_;
  // Of those that have a name, in lower case.
  absl::btree_set<std::pair<std::string, Slot>> names_;
  std::deque<Slot> free_;
  std::vector<Slot> freed_;
  proto::NpcId next_id_ = proto::kFirstSpawnedId;
  std::uint32_t id_share_ = 0;
  std::uint32_t id_shares_ = 1;
};

}  // namespace townsfolk::sim
