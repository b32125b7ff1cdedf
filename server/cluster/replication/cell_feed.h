#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>

#include <functional>
#include <vector>

#include "server/cluster/replication/cell_update.h"

namespace townsfolk::cluster {

// A walking body's cell is checked only now and then. So a gateway watches this much further than
// its clients see.
inline constexpr float kFilingMarginM = 16;
// A cell that is not empty is published at least this often, so that a gateway notices a lost last
// message.
inline constexpr proto::Tick kCellUpdateEveryTicks = proto::kTicksPerSecond;

// Sorts a district's changes by cell, and keeps enough state to send a full copy of any cell. The
// cost does not depend on how many gateways watch a cell. A cell that nobody watches is not
// published.
class CellFeed {
 public:
  CellFeed(const WorldSummary& world_summary, DistrictId district, std::uint64_t epoch);

  // The first update of a newly watched cell is a full copy.
  void watch(Cell cell);
  void unwatch(Cell cell) { watched_.erase(cell); }
  void want_copy(Cell cell);

  // Call it for each tick of the town, and then call publish() once for each tick of the stream.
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
    // Whether the cell had anything in it at its last update.
    bool was_occupied = false;
    proto::Tick sent_at = 0;
  };

  // Returns null unless the cell is watched.
  CellUpdate* update_of(Cell cell);
  // Marks the body as changed. Returns null unless it is outdoors.
  VisibleBody* change(proto::NpcId id, std::uint8_t what);
  void remove(proto::NpcId id, proto::Disappearance::Reason reason);
  void apply_place_event(const proto::PlaceEvent& event);
  void apply_property(proto::PropertyChange change);
  void add_property_changes();
  void publish_world(proto::Tick tick, const std::function<void(const CellUpdate&)>& send);
  void assign_cell(std::uint32_t index, proto::Tick tick);
  void make_copies();

  const WorldSummary& world_summary_;
  const stream::CellGrid grid_;
  const DistrictId district_;
  const std::uint64_t epoch_;
  // The outdoor bodies, in no order. `cells_` and `changes_` use the same index. A body's cell is
  // kNoCell until its first publish().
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
  // The number of bodies and open events in each cell.
  std::vector<std::uint32_t> occupants_;
  absl::flat_hash_map<Cell, Watched> watched_;
  std::size_t ticks_applied_ = 0;
  std::size_t next_checked_ = 0;
};

}  // namespace townsfolk::cluster
