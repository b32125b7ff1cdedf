#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <map>
#include <optional>
#include <vector>

#include "server/cluster/replication/cell_update.h"
#include "server/sim/district/border.h"

namespace townsfolk::cluster {

// Merges the updates of many cells and districts into one town's changes. It keeps a separate copy
// of each cell for each district, and shows an NPC from the copy that claimed it last. So no order
// of two districts' messages can lose an NPC or show it twice.
class CellMerger {
 public:
  // An NPC who has left for another cell or district is still shown for this long while nobody
  // claims it.
  static constexpr proto::Tick kInTransitTicks = proto::kTicksPerSecond;

  // Give each district's updates in the order in which it sent them. Those of a replaced holder are
  // ignored.
  void take(CellUpdate update, proto::Tick now);
  void forget(Cell cell);
  // If the epoch is new, the district has a new holder, and each of its cells needs a full copy.
  void note_epoch(DistrictId district, std::uint64_t epoch, proto::Tick now);
  // Stops the district's NPCs where they were at that tick, until the district is heard again.
  void halt(DistrictId district, proto::Tick last_heard);
  // Adds the differences since the last call.
  void finish_tick(sim::DistrictSet live, proto::Changes& changes);

  bool is_in_step() const { return out_of_step_.empty(); }
  // Returns the cells that have missed an update.
  std::vector<Cell> out_of_step() const;
  bool has_copy(Cell cell, DistrictId district) const;
  std::optional<DistrictId> district_of(proto::NpcId id) const;
  // Adds the NPCs who are between two districts, and so are in the true state of neither.
  void add_in_transit(proto::Tick tick, proto::Truth& truth) const;
  std::uint64_t gaps() const { return gaps_; }
  std::uint64_t copies() const { return copies_; }

 private:
  using CopyKey = std::pair<Cell, DistrictId>;
  // What one district has in one cell.
  struct CellCopy {
    DistrictId district = 0;
    std::uint32_t next_sequence = 0;
    proto::Tick heard_at = 0;
    absl::flat_hash_map<proto::NpcId, VisibleBody> bodies;
    absl::btree_map<proto::PlaceId, proto::PlaceEvent> events;
  };
  struct TrackedNpc {
    // The copies that contain the NPC. The latest claim is last.
    absl::InlinedVector<CellCopy*, 2> claims;
    // The NPC as the stream last received it.
    std::optional<proto::Appearance> shown;
    PropertyValues shown_properties;
    proto::Disappearance::Reason why_gone = proto::Disappearance::Reason::kGoneElsewhere;
    bool changed = false;
  };

  TrackedNpc& touch(proto::NpcId id);
  void unclaim(proto::NpcId id, CellCopy& copy);
  void clear(CellCopy& copy);
  void take_bodies(CellUpdate& update, CellCopy& copy, proto::Tick now);
  void drop_expired_copies(sim::DistrictSet live, proto::Tick now);
  void show(VisibleBody& body, TrackedNpc& tracked, proto::Changes& changes);
  void show_event(proto::PlaceId place, proto::Changes& changes);

  std::map<CopyKey, CellCopy> cell_copies_;
  absl::btree_set<CopyKey> out_of_step_;
  std::array<std::uint64_t, sim::kDistrictsMax> epochs_{};
  absl::flat_hash_map<proto::NpcId, TrackedNpc> tracked_;
  std::vector<proto::NpcId> changed_;
  // The NPCs between two cells or districts, each with the tick at which it disappears.
  absl::btree_map<proto::NpcId, proto::Tick> in_transit_;
  // For each place, the copies in which its event is open.
  absl::btree_map<proto::PlaceId, absl::InlinedVector<CellCopy*, 1>> event_claims_;
  // The open events as the stream last received them.
  absl::btree_map<proto::PlaceId, proto::PlaceEvent> shown_events_;
  absl::btree_set<proto::PlaceId> changed_events_;
  std::vector<proto::NpcEvent> npc_events_;
  // The world's properties as the first district last sent them.
  PropertyValues world_properties_;
  // The world's properties as the stream last received them.
  PropertyValues shown_world_properties_;
  proto::Tick reviewed_at_ = 0;
  std::uint64_t gaps_ = 0;
  std::uint64_t copies_ = 0;
};

}  // namespace townsfolk::cluster
