#pragma once

#include <absl/container/btree_map.h>
#include <absl/status/statusor.h>

#include <optional>
#include <string_view>

#include "server/sim/module/order_handlers.h"
#include "server/sim/town/town.h"

namespace townsfolk::v1 {
class AnimateHeldNpc;
class HoldNpc;
class MoveHeldNpc;
}  // namespace townsfolk::v1

namespace townsfolk::saved {
class CreatureHolds;
class Hold;
}  // namespace townsfolk::saved

namespace townsfolk::sim {

// The NPCs and creatures that the game controls, each for as long as its lease lasts.
class Holds {
 public:
  Holds(Town& town, OrderHandlers& orders);

  std::size_t count() const { return holds_.size(); }

 private:
  struct Hold {
    proto::Tick lease_ticks = 0;
    proto::Tick end_tick = 0;
    // The lease does not count ticks that take no real time.
    bool real_time = false;
    // The point to face once the body stands.
    std::optional<glm::vec2> face;
  };

  absl::Status hold(const v1::HoldNpc& order);
  absl::Status move(const v1::MoveHeldNpc& order);
  absl::Status animate(const v1::AnimateHeldNpc& order);
  absl::StatusOr<Slot> held_entity(proto::NpcId id) const;
  void release(Slot entity, std::string_view reason);
  Hold& renew(proto::NpcId id);
  void extend_real_time_leases(proto::Tick ticks);
  void face_if_standing(Slot entity, Hold& hold);
  // Turns the bodies that have stopped, and then ends the leases that have run out.
  void advance();

  void add_section();
  static void save(const Hold& hold, saved::Hold& out);
  void load(Slot entity, const saved::Hold& in, const SnapshotReader& reader);
  void save_creatures(saved::CreatureHolds& out) const;
  void load_creatures(const saved::CreatureHolds& in, const SnapshotReader& reader);
  // Makes a loaded body held if, and only if, it has a lease.
  void match_lease(Slot entity);
  void on_entered(std::span<const Slot> npcs, Entry entry);

  Town& town_;
  Entities& entities_ = town_.entities;
  absl::btree_map<proto::NpcId, Hold> holds_;
};

}  // namespace townsfolk::sim
