#pragma once

#include <span>
#include <string>
#include <vector>

#include "server/sim/agenda.h"
#include "server/sim/minds.h"
#include "server/sim/seats.h"
#include "server/sim/shows.h"

namespace townsfolk::sim {

// Carries out each NPC's row: find room, walk there, load the template. A show borrows an NPC from
// its row and hands it back. Every way out of an activity goes through drop(), which frees the
// slot.
class Errands {
 public:
  // Puts everyone at the place of their row, but those who lived in a previous town walk there.
  Errands(Town& town, Agenda& agenda, Seats& seats, Minds& minds, Shows& shows, Nearby& nearby,
          const Errands* previous);

  void begin_rows(std::span<const Agenda::Change> changes);
  // After the calendar has jumped: spectators, and those with a new row, are put at their places.
  void skip_to_rows(std::span<const Agenda::Change> changes);
  void end_walk(const nav::Arrival& arrival);

  bool may_be_invited(NpcId npc) const;
  bool may_greet(NpcId npc) const;
  void attend(const Shows::Invitation& invitation);
  void return_to_row(NpcId npc);

  // What it is about, in words.
  std::string status(NpcId npc) const;
  void write_state(NpcId npc, StateWriter& out) const { out.put(steps_[npc], arrived_[npc]); }

 private:
  enum class Step : std::uint8_t {
    kBetween,  // Only within a tick.
    kTravelling,
    kWaiting,
    kActive,
    kStranded,
    kGoingToSlot,
    kWatching,
  };
  enum class Travel : std::uint8_t { kOnFoot, kAtOnce };

  bool is_spectator(NpcId npc) const { return steps_[npc] >= Step::kGoingToSlot; }
  bool sleeps_indoors(NpcId npc, PlaceId place) const;
  Random draw(NpcId npc) const;
  void record(Happening::Kind kind, NpcId npc, const world::Row& row);

  void drop(NpcId npc, const world::Row& row);
  void find_room(std::span<const NpcId> npcs, Travel travel);
  void set_out(NpcId npc, Travel travel);
  void wait_for_room(NpcId npc, Travel travel);
  nav::GroundPoint choose_post(NpcId npc, PlaceId place, Travel travel) const;
  void jump_to(NpcId npc, const nav::GroundPoint& ground);
  void set_indoors(NpcId npc, bool indoors);
  void start_row(NpcId npc, std::int32_t late_s);
  void start_activity(NpcId npc, const behaviour::Invocation& activity, std::int32_t late_s);

  Town& town_;
  Agenda& agenda_;
  Seats& seats_;
  Minds& minds_;
  Shows& shows_;
  Nearby& nearby_;
  std::vector<Step> steps_;
  // Whether it has reached the place of its row, whatever it has done since.
  std::vector<bool> arrived_;
};

}  // namespace townsfolk::sim
