#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "aoi/prefetch.h"
#include "base/aligned_allocator.h"
#include "proto/changes.h"
#include "server/stream/cell_grid.h"
#include "server/stream/scene/property_set.h"

namespace townsfolk::stream {

// "No index", for each kind of index in the stream.
inline constexpr std::uint32_t kNone = ~0U;

// The index of an object that is near some view. See Visibility.
using TrackedIndex = std::uint32_t;

// Where Replicas keeps an NPC. For an NPC of the world file, it is the NPC's id. Creatures and
// spawned NPCs get numbers from proto::kFirstSpawnedId on, and those are reused.
using ReplicaIndex = std::uint32_t;

// The stream's copy of one NPC. It fills exactly one cache line.
struct alignas(64) Replica {
  proto::Anchor anchor;
  // The fields of a proto::Doing, stored apart to avoid its padding.
  proto::Tick activity_start = 0;
  proto::NameId activity = 0;
  proto::NameId animation = 0;
  proto::Feeling feeling;
  std::uint32_t appearance_seed = 0;
  // kNone while the NPC is far from every view.
  TrackedIndex tracked = kNone;
  // The NPC's cell at its last update, or kNone while the NPC is indoors.
  Cell cell = kNone;
  // The NPC's neighbours in the list of that cell's tile.
  ReplicaIndex previous = kNone;
  ReplicaIndex next = kNone;
  proto::NameId role = 0;
  std::uint16_t length_mm = 0;

  void set_doing(const proto::Doing& doing) {
    activity_start = doing.activity_start;
    activity = doing.activity;
    animation = doing.animation;
    feeling = doing.feeling;
  }
};
static_assert(sizeof(Replica) == 64);

// The replicas of all NPCs that are outdoors, with the cell of each, so that an NPC far from all
// views needs no other work. A walker's cell is updated only every few ticks. A view therefore
// watches the cells within an extra margin.
//
// Cells are small, so that few NPCs are tracked in vain. The NPCs are listed by larger tiles of
// cells, because moving from one list to another misses the cache.
class Replicas {
 public:
  explicit Replicas(const aoi::Bounds& bounds);

  // Returns kNone unless the NPC is outdoors.
  ReplicaIndex find(proto::NpcId id) const {
    if (id < residents_.size()) return residents_[id].cell != kNone ? id : kNone;
    const auto found = spawned_indices_.find(id);
    return found == spawned_indices_.end() ? kNone : found->second;
  }
  Replica& at(ReplicaIndex index) {
    return index < proto::kFirstSpawnedId ? residents_[index]
                                          : spawned_[index - proto::kFirstSpawnedId];
  }
  const Replica& at(ReplicaIndex index) const {
    return index < proto::kFirstSpawnedId ? residents_[index]
                                          : spawned_[index - proto::kFirstSpawnedId];
  }
  proto::NpcId id_at(ReplicaIndex index) const {
    return index < proto::kFirstSpawnedId ? index : spawned_ids_[index - proto::kFirstSpawnedId];
  }
  // For prefetching only: it returns kNone for every creature and spawned NPC.
  TrackedIndex tracked_index_of(proto::NpcId id) const {
    return id < residents_.size() ? residents_[id].tracked : kNone;
  }
  // Does nothing for a creature or a spawned NPC.
  void prefetch(proto::NpcId id) const {
    if (id < residents_.size()) aoi::prefetch(&residents_[id]);
  }
  std::string_view name_at(ReplicaIndex index) const;
  // Null if no property of the NPC has been set.
  const PropertySet* properties_at(ReplicaIndex index) const {
    const auto found = properties_.find(index);
    return found == properties_.end() ? nullptr : &found->second;
  }
  // Visits each NPC that is outdoors.
  template <typename Visit>
  void for_each(Visit visit) const {
    for (const base::AlignedVector<Replica>* npcs : {&residents_, &spawned_}) {
      for (const Replica& npc : *npcs) {
        if (npc.cell != kNone) visit(npc);
      }
    }
  }
  // The number of indices, unused ones included.
  std::size_t capacity() const { return residents_.size() + spawned_.size(); }

  // None of these NPCs may be outdoors already.
  void add(const std::vector<proto::Appearance>& appeared, proto::Tick tick);
  void remove(ReplicaIndex index);
  void set_name(ReplicaIndex index, std::string_view name);
  void set_anchor(ReplicaIndex index, const proto::Anchor& anchor, proto::Tick tick);
  PropertySet& mutable_properties(ReplicaIndex index) { return properties_[index]; }
  // Updates the cells of some of the walkers. Call it once a tick.
  void update_some_cells(proto::Tick tick);

  // Changes one view's `watched` cells to those that a square of this reach needs.
  void watch(CellRect& watched, glm::vec3 centre, float reach_m);
  void unwatch(CellRect& watched);

  // True if the NPC may be in some view, and so must be tracked.
  bool is_near(const Replica& npc) const;
  // The NPCs that may need to start or stop being tracked. The caller clears the list.
  std::vector<ReplicaIndex>& to_recheck() { return to_recheck_; }

 private:
  ReplicaIndex take_spawned_index(proto::NpcId id);
  void update_cell(ReplicaIndex index, proto::Tick tick);
  Cell tile_of(Cell cell) const { return tiles_.cell_of(cells_.centre_of(cell)); }
  void unlink(Replica& npc);
  void move_watch(CellRect& watched, const CellRect& wanted);

  CellGrid cells_;
  CellGrid tiles_;
  // By cell: the number of views that watch it.
  std::vector<std::uint32_t> watchers_;
  // By cell: whether that is more than 0. Unlike the numbers, these bits stay in the cache.
  std::vector<bool> watched_;
  // By tile: the first NPC of its list.
  std::vector<ReplicaIndex> first_in_tile_;
  // The NPCs of the world file, indoors or outdoors.
  base::AlignedVector<Replica> residents_;
  // Creatures and spawned NPCs.
  base::AlignedVector<Replica> spawned_;
  std::vector<proto::NpcId> spawned_ids_;
  absl::flat_hash_map<proto::NpcId, ReplicaIndex> spawned_indices_;
  std::vector<ReplicaIndex> free_indices_;
  absl::flat_hash_map<ReplicaIndex, std::string> names_;
  absl::flat_hash_map<ReplicaIndex, PropertySet> properties_;
  std::vector<ReplicaIndex> to_recheck_;
};

}  // namespace townsfolk::stream
