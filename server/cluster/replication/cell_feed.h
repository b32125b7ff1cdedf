#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>

#include <functional>
#include <vector>

#include "server/cluster/replication/cell_update.h"

namespace townsfolk::cluster {

// A walker is filed afresh only now and then, so a gateway watches this much further than its
// clients see.
inline constexpr float kFilingMarginM = 16;
// A cell that has anything in it is published at least this often, so that a lost last message
// is noticed.
inline constexpr proto::Tick kCellUpdateEveryTicks = proto::kTicksPerSecond;

// Sorts a district's changes by cell, and keeps enough to give a fresh copy of any. Its cost does
// not depend on how many watch a cell, and one that nobody watches is not published.
class CellFeed {
 public:
  CellFeed(const WorldSummary& world_summary, DistrictId district, std::uint64_t epoch);

  // A cell that is new to it begins with a copy.
  void watch(Cell cell);
  void unwatch(Cell cell) { watched_.erase(cell); }
  void want_copy(Cell cell);

  // Any number of times, and then publish() once for each tick of the stream.
  void apply(const proto::Changes& changes);
  void publish(proto::Tick tick, const std::function<void(const CellUpdate&)>& send);

  bool is_occupied(Cell cell) const { return occupants_[cell] > 0; }
  void for_each_npc(proto::Tick tick, const std::function<void(glm::vec3)>& visit) const;

 private:
  static constexpr Cell kNoCell = UINT32_MAX;
  enum Change : std::uint8_t { kMoved = 1, kChangedDoing = 2, kListed = 4 };

  struct Watched {
    CellUpdate update;
    bool copy_wanted = true;
    // As of its last message.
    bool was_occupied = false;
    proto::Tick sent_at = 0;
  };

  // Null unless it is watched.
  CellUpdate* update_of(Cell cell);
  // Null unless it is out of doors.
  VisibleBody* change(proto::NpcId id, std::uint8_t what);
  void remove(proto::NpcId id, proto::Disappearance::Reason reason);
  void apply_place_event(const proto::PlaceEvent& event);
  void apply_property(proto::PropertyChange change);
  void file_property_changes();
  void publish_world(proto::Tick tick, const std::function<void(const CellUpdate&)>& send);
  void file(std::uint32_t index, proto::Tick tick);
  void make_copies();

  const WorldSummary& world_summary_;
  const stream::CellGrid grid_;
  const DistrictId district_;
  const std::uint64_t epoch_;
  // Side by side, in no order. A cell is kNoCell until the first publish().
  std::vector<VisibleBody> bodies_;
  std::vector<Cell> cells_;
  std::vector<std::uint8_t> changes_;
  absl::flat_hash_map<proto::NpcId, std::uint32_t> index_of_;
  std::vector<proto::NpcId> changed_;
  std::vector<proto::NpcEvent> npc_events_;
  std::vector<std::pair<proto::NpcId, proto::PropertyId>> changed_properties_;
  // The update of kWorldCell. It keeps the world's properties from tick to tick.
  Watched world_{{.cell = kWorldCell, .district = district_, .epoch = epoch_, .fresh = true}};
  absl::btree_map<proto::PlaceId, proto::PlaceEvent> open_events_;
  // By cell: its bodies and open events.
  std::vector<std::uint32_t> occupants_;
  absl::flat_hash_map<Cell, Watched> watched_;
  std::size_t ticks_applied_ = 0;
  std::size_t next_refiled_ = 0;
};

}  // namespace townsfolk::cluster
