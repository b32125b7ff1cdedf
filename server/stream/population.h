#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "proto/changes.h"
#include "server/stream/cell_grid.h"

namespace townsfolk::stream {

// The index of a thing that is near some view: see Scene.
using Slot = std::uint32_t;
inline constexpr std::uint32_t kNone = ~0U;

struct alignas(64) Npc {
  proto::Anchor anchor;
  proto::Doing doing;
  std::uint32_t appearance_seed = 0;
  Slot slot = kNone;
  // Where it was last filed, and its neighbours in that cell's list. kNone while it is indoors.
  Cell cell = kNone;
  proto::NpcId previous = kNone;
  proto::NpcId next = kNone;
  proto::NameId role = 0;
};
static_assert(sizeof(Npc) == 64);

// The replica of every NPC, filed by cell, so that those far from all views need no other work.
// Walkers are filed afresh only now and then, and a view watches far enough out to allow for it.
class Population {
 public:
  explicit Population(const aoi::Bounds& bounds);

  // Null unless it is out of doors.
  Npc* find(proto::NpcId id) {
    return id < npcs_.size() && npcs_[id].cell != kNone ? &npcs_[id] : nullptr;
  }
  // By id, with those who are indoors.
  const std::vector<Npc>& all() const { return npcs_; }
  const Npc& at(proto::NpcId id) const { return npcs_[id]; }
  Slot slot_of(proto::NpcId id) const { return id < npcs_.size() ? npcs_[id].slot : kNone; }
  void prefetch(proto::NpcId id) const {
    if (id < npcs_.size()) __builtin_prefetch(&npcs_[id]);
  }
  std::string_view name_of(proto::NpcId id) const;

  // None of these may be out of doors already.
  void add(const std::vector<proto::Appearance>& appeared, proto::Tick tick);
  // These three are for NPCs that are out of doors.
  void remove(proto::NpcId id);
  void set_name(proto::NpcId id, std::string_view name);
  void set_anchor(proto::NpcId id, const proto::Anchor& anchor, proto::Tick tick);
  // Call once a tick.
  void refile_some(proto::Tick tick);

  // Moves one view's watch from `watched` to the cells that a square of this reach needs.
  void watch(CellRect& watched, glm::vec3 centre, float reach_m);
  void unwatch(CellRect& watched);

  // Whether it may be in some view, and so needs a slot.
  bool is_near(const Npc& npc) const;
  // Those for whom is_near() may have ceased to agree with having a slot. The caller clears it.
  std::vector<proto::NpcId>& unsettled() { return unsettled_; }

 private:
  struct CellState {
    proto::NpcId first = kNone;
    std::uint32_t watchers = 0;
  };

  void file(proto::NpcId id, proto::Tick tick);
  void unlink(Npc& npc);
  void move_watch(CellRect& watched, const CellRect& wanted);
  void unsettle(const CellState& cell);

  CellGrid grid_;
  std::vector<CellState> cells_;
  std::vector<Npc> npcs_;
  absl::flat_hash_map<proto::NpcId, std::string> names_;
  std::vector<proto::NpcId> unsettled_;
};

}  // namespace townsfolk::stream
