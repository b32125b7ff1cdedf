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

// Makes one town's changes out of the news of many cells and districts. It keeps what each district
// says of each cell apart, and shows an NPC as the last to claim it has it. So no order in which
// two districts' messages come can lose or double anybody.
class CellMerger {
 public:
  // How long one who has left for another cell or district is shown while nobody claims it.
  static constexpr proto::Tick kBetweenTicks = proto::kTicksPerSecond;

  // In the order in which each district sent them. It ignores a holder that has been replaced.
  void take(CellUpdate update, proto::Tick now);
  void forget(Cell cell);
  // A later holder has the district, so all that was known of it needs a fresh copy.
  void note_epoch(DistrictId district, std::uint64_t epoch, proto::Tick now);
  // Its NPCs stand where they were at that tick, until it is heard again.
  void halt(DistrictId district, proto::Tick last_heard);
  // Adds the differences since the last call.
  void finish_tick(sim::DistrictSet live, proto::Changes& changes);

  bool is_in_step() const { return out_of_step_.empty(); }
  // The cells of which something has been missed.
  std::vector<Cell> out_of_step() const;
  bool has_copy(Cell cell, DistrictId district) const;
  std::optional<DistrictId> district_of(proto::NpcId id) const;
  // Adds those who are between two districts, and so in the true state of neither.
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
  struct Known {
    // The latest last.
    absl::InlinedVector<CellCopy*, 2> claims;
    // As the stream has it.
    std::optional<proto::Appearance> shown;
    PropertyValues shown_properties;
    proto::Disappearance::Reason why_gone = proto::Disappearance::Reason::kGoneElsewhere;
    bool changed = false;
  };

  Known& touch(proto::NpcId id);
  void unclaim(proto::NpcId id, CellCopy& copy);
  void clear(CellCopy& copy);
  void take_bodies(CellUpdate& update, CellCopy& copy, proto::Tick now);
  void drop_expired_copies(sim::DistrictSet live, proto::Tick now);
  void show(VisibleBody& body, Known& known, proto::Changes& changes);
  void show_event(proto::PlaceId place, proto::Changes& changes);

  std::map<CopyKey, CellCopy> cell_copies_;
  absl::btree_set<CopyKey> out_of_step_;
  std::array<std::uint64_t, sim::kDistrictsMax> epochs_{};
  absl::flat_hash_map<proto::NpcId, Known> known_;
  std::vector<proto::NpcId> changed_;
  // Each with the tick at which it is given up.
  absl::btree_map<proto::NpcId, proto::Tick> between_;
  // By place: the shelves that say its event is open, and what the stream was told.
  absl::btree_map<proto::PlaceId, absl::InlinedVector<CellCopy*, 1>> event_claims_;
  absl::btree_map<proto::PlaceId, proto::PlaceEvent> shown_events_;
  absl::btree_set<proto::PlaceId> changed_events_;
  std::vector<proto::NpcEvent> npc_events_;
  // The world's properties as the first district last sent them, and as the stream has them.
  PropertyValues world_properties_;
  PropertyValues shown_world_properties_;
  proto::Tick reviewed_at_ = 0;
  std::uint64_t gaps_ = 0;
  std::uint64_t copies_ = 0;
};

}  // namespace townsfolk::cluster
