#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "aoi/prefetch.h"
#include "proto/changes.h"
#include "server/stream/cell_grid.h"

namespace townsfolk::stream {

// The index of a thing that is near some view: see Scene.
using Slot = std::uint32_t;
inline constexpr std::uint32_t kNone = ~0U;

// Where a Population keeps an NPC: its id, or else a number from proto::kFirstPassingId on, which
// is used again.
using Berth = std::uint32_t;

struct alignas(64) Npc {
  proto::Anchor anchor;
  // A proto::Doing, without its padding.
  proto::Tick activity_start = 0;
  proto::NameId activity = 0;
  proto::NameId animation = 0;
  proto::Feeling feeling;
  std::uint32_t appearance_seed = 0;
  Slot slot = kNone;
  // Where it was last filed, and its neighbours in that cell's list. kNone while it is indoors.
  Cell cell = kNone;
  Berth previous = kNone;
  Berth next = kNone;
  proto::NameId role = 0;
  std::uint16_t length_mm = 0;

  void set_doing(const proto::Doing& doing) {
    activity_start = doing.activity_start;
    activity = doing.activity;
    animation = doing.animation;
    feeling = doing.feeling;
  }
};
static_assert(sizeof(Npc) == 64);

// The replica of every NPC, filed by cell, so that those far from all views need no other work.
// Walkers are filed afresh only now and then, and a view watches far enough out to allow for it.
class Population {
 public:
  explicit Population(const aoi::Bounds& bounds);

  // kNone unless it is out of doors.
  Berth find(proto::NpcId id) const {
    if (id < residents_.size()) return residents_[id].cell != kNone ? id : kNone;
    const auto found = passing_berths_.find(id);
    return found == passing_berths_.end() ? kNone : found->second;
  }
  Npc& at(Berth berth) {
    return berth < proto::kFirstPassingId ? residents_[berth]
                                          : passing_[berth - proto::kFirstPassingId];
  }
  const Npc& at(Berth berth) const {
    return berth < proto::kFirstPassingId ? residents_[berth]
                                          : passing_[berth - proto::kFirstPassingId];
  }
  proto::NpcId id_at(Berth berth) const {
    return berth < proto::kFirstPassingId ? berth : passing_ids_[berth - proto::kFirstPassingId];
  }
  // These two are for fetching ahead, and pass over creatures and spawned NPCs.
  Slot slot_of(proto::NpcId id) const {
    return id < residents_.size() ? residents_[id].slot : kNone;
  }
  void prefetch(proto::NpcId id) const {
    if (id < residents_.size()) aoi::prefetch(&residents_[id]);
  }
  std::string_view name_at(Berth berth) const;
  // Visits those who are out of doors.
  template <typename Visit>
  void for_each(Visit visit) const {
    for (const std::vector<Npc>* npcs : {&residents_, &passing_}) {
      for (const Npc& npc : *npcs) {
        if (npc.cell != kNone) visit(npc);
      }
    }
  }
  // Empty ones included.
  std::size_t berth_count() const { return residents_.size() + passing_.size(); }

  // None of these may be out of doors already.
  void add(const std::vector<proto::Appearance>& appeared, proto::Tick tick);
  // These three are for NPCs that are out of doors.
  void remove(Berth berth);
  void set_name(Berth berth, std::string_view name);
  void set_anchor(Berth berth, const proto::Anchor& anchor, proto::Tick tick);
  // Call once a tick.
  void refile_some(proto::Tick tick);

  // Moves one view's watch from `watched` to the cells that a square of this reach needs.
  void watch(CellRect& watched, glm::vec3 centre, float reach_m);
  void unwatch(CellRect& watched);

  // Whether it may be in some view, and so needs a slot.
  bool is_near(const Npc& npc) const;
  // Those for whom is_near() may have ceased to agree with having a slot. The caller clears it.
  std::vector<Berth>& unsettled() { return unsettled_; }

 private:
  struct CellState {
    Berth first = kNone;
    std::uint32_t watchers = 0;
  };

  Berth take_passing_berth(proto::NpcId id);
  void file(Berth berth, proto::Tick tick);
  void unlink(Npc& npc);
  void move_watch(CellRect& watched, const CellRect& wanted);
  void unsettle(const CellState& cell);

  CellGrid grid_;
  std::vector<CellState> cells_;
  // Those of the world file, indoors or out.
  std::vector<Npc> residents_;
  std::vector<Npc> passing_;
  std::vector<proto::NpcId> passing_ids_;
  absl::flat_hash_map<proto::NpcId, Berth> passing_berths_;
  std::vector<Berth> free_berths_;
  absl::flat_hash_map<Berth, std::string> names_;
  std::vector<Berth> unsettled_;
};

}  // namespace townsfolk::stream
