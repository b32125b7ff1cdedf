#pragma once

#include <map>
#include <vector>

#include "server/sim/behaviour/entity_actions.h"
#include "server/sim/spatial/spatial_index.h"
#include "server/sim/town/town.h"
#include "server/sim/values/conditions.h"
#include "server/sim/values/word_handlers.h"

namespace townsfolk::sim {

enum class Claim : std::uint8_t { kNone, kAsked, kGranted, kRefused };

// What one NPC's tree waits for, and how that stands.
struct TreeWaits {
  bool waits_for_handler() const { return is_handled && walk == behaviour::Status::kRunning; }

  // The behaviour::Signal bits that wake it.
  std::uint8_t signals = 0;
  behaviour::Status walk = behaviour::Status::kSuccess;
  Claim claim = Claim::kNone;
  // Its last walk was to a point of a route.
  bool walks_route : 1 = false;
  bool stranded : 1 = false;
  // Its walk leads to a door, through which it goes indoors.
  bool enters_door : 1 = false;
  // It goes in only to sleep, and so stays out if the rest of its tree waits for something.
  bool only_sleeps : 1 = false;
  // The WalkHandler leads its walk.
  bool is_handled : 1 = false;
};

// What the actions of all threads share. While trees tick, only an NPC's own entries change.
struct Blackboard {
  Blackboard(const Town& town, SpatialIndex& index, const WordHandlers& handlers);

  SpatialIndex& spatial;
  const WordHandlers& words;
  base::AlignedVector<TreeWaits> waits;
  std::map<behaviour::Symbol, world::DestinationId> destinations;
};

// Gives the person whom a tree of the NPC means by `who`, or nobody. `player` is the greeted
// avatar, or else the nearest. Any thread may ask.
Person find_person(const Town& town, SpatialIndex& spatial, Slot npc, behaviour::Symbol who,
                   proto::AvatarId greeted = proto::kNoAvatar);

// The actions and conditions that NPCs' trees call. Each thread has its own, and it changes only
// what belongs to the NPC whose tree is being ticked.
class Actions final : public EntityActions {
 public:
  Actions(Town& town, Blackboard& blackboard) : EntityActions(town), blackboard_(blackboard) {}

  void act_for(Slot npc, std::vector<Effect>& effects, proto::AvatarId greeted = proto::kNoAvatar);

  void select(std::uint64_t npc) override { act_for(Slot(npc), *effects_); }
  std::uint64_t id_of(std::uint64_t npc) const override { return town_.roster.id_of(Slot(npc)); }
  behaviour::Status go(behaviour::MoveTarget goal, behaviour::Symbol place, float pace) override;
  behaviour::Status walk_status() override { return blackboard_.waits[slot_].walk; }
  void stop() override;
  bool face(behaviour::Facing facing, float degrees) override;
  bool face_person(behaviour::Symbol who) override;
  void play_all(std::span<const std::uint64_t> npcs, behaviour::Symbol animation) override;
  behaviour::Status claim_slot() override;
  void release_slot() override;
  int count_near(behaviour::Company company, float radius_m) override;
  void emit(behaviour::Symbol event, float radius_m, double value) override;
  behaviour::Value use(const behaviour::WordInfo& word,
                       std::span<const behaviour::Value> arguments) override;

 private:
  bool is_greeting() const { return greeted_ != proto::kNoAvatar; }
  Random draw();
  PlaceId place_for(behaviour::MoveTarget goal, behaviour::Symbol name) const;
  behaviour::Status go_to_post(float pace);
  std::optional<nav::Trip> draw_stroll();
  behaviour::Status go_to_waypoint(float pace);
  behaviour::Status start_walk(nav::Trip trip, float pace, std::optional<WalkPurpose> purpose = {});
  behaviour::Status go_indoors(PlaceId place, bool only_sleeps);
  behaviour::Status go_to_bed();

  Blackboard& blackboard_;
  std::uint32_t draws_ = 0;
  std::vector<Spot> near_;
};

}  // namespace townsfolk::sim
