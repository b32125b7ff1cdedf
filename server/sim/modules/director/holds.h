#pragma once

#include <absl/container/btree_map.h>
#include <absl/status/statusor.h>

#include <optional>
#include <string_view>

#include "server/sim/module/creatures.h"
#include "server/sim/module/module.h"

namespace townsfolk::v1 {
class AnimateHeldNpc;
class HoldNpc;
class MoveHeldNpc;
class ReleaseNpc;
}  // namespace townsfolk::v1

namespace townsfolk::sim {

// The NPCs and creatures that the game has borrowed, each for as long as its lease lasts. A hold's
// key is the slot of one of the townsfolk, or the id of a creature, which is above every slot.
class Holds {
 public:
  explicit Holds(const Services& services) : services_(services) {}
  void inherit(const Holds& previous);

  absl::Status handle(const v1::HoldNpc& order);
  absl::Status handle(const v1::MoveHeldNpc& order);
  absl::Status handle(const v1::AnimateHeldNpc& order);
  absl::Status handle(const v1::ReleaseNpc& order);

  void forget(world::NpcId npc) { holds_.erase(npc); }
  void forget_creature(proto::NpcId id) {
    if (is_creature(id)) holds_.erase(id);
  }
  // For ticks that took no real time.
  void extend_real_time_leases(proto::Tick ticks);
  // After the crowd has moved: ends walks, and then the leases that have run out.
  void advance(std::span<const DetourNews> news);

  std::size_t count() const { return holds_.size(); }
  bool is_stranded(world::NpcId npc) const;
  void serialize(StateStream& stream);
  void carry_traveller(world::NpcId npc, StateStream& stream);

 private:
  struct Hold {
    proto::Tick lease_ticks = 0;
    proto::Tick ends = 0;
    // Only townsfolk have one. A creature's body keeps its own aim.
    std::optional<nav::Goal> goal;
    std::optional<glm::vec2> face;
    proto::NameId animation = 0;
    // It has yet to come to a stand since it was last told to move or stop.
    bool moving = false;
    bool stranded = false;
    bool real_time = false;

    // All but the goal and the animation, which point into the world.
    void serialize(StateStream& stream);
  };

  static bool is_creature(world::NpcId key) { return key >= proto::kFirstPassingId; }
  Creatures& creatures() const { return *services_.town.creatures; }
  absl::StatusOr<world::NpcId> key_of(proto::NpcId id) const;
  absl::StatusOr<world::NpcId> held_npc(proto::NpcId id) const;
  absl::Status move_person(world::NpcId npc, const v1::MoveHeldNpc& order, float pace);
  absl::Status move_creature(proto::NpcId id, const v1::MoveHeldNpc& order, float pace);
  void play(world::NpcId npc, proto::NameId animation);
  void note(world::NpcId npc, std::string_view event, std::vector<Note::Field> fields = {});
  void serialize_rest_of(Hold& hold, StateStream& stream) const;
  Hold& renew(world::NpcId npc);
  void take(world::NpcId npc, Hold& hold);
  void settle(world::NpcId npc, Hold& hold);
  void release(world::NpcId npc, std::string_view reason);

  const Services& services_;
  absl::btree_map<world::NpcId, Hold> holds_;
};

}  // namespace townsfolk::sim
