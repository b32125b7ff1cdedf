#pragma once

#include <absl/container/btree_set.h>

#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "server/sim/activity/activity.h"
#include "server/sim/activity/shows.h"
#include "server/sim/behaviour/behaviour_trees.h"
#include "server/sim/places/seats.h"
#include "server/sim/schedule/agenda.h"

namespace townsfolk::sim {

// Carries out each NPC's row: find room, walk there, load the template. A show or a detour borrows
// an NPC from its row and hands it back. Every way out of an activity goes through drop(), which
// frees the slot.
class Activities {
 public:
  Activities(Town& town, Agenda& agenda, Seats& seats, BehaviourTrees& trees, Shows& shows,
             Nearby& nearby);
  // Puts everyone at the place of their row.
  void start();
  // In its place, after a reload: those who lived in the previous town walk there.
  void inherit(const Activities& previous, const ReloadMap& reload_map);
  // And once the modules have started: those whose place and template are unchanged go on from
  // where they were, as do spectators. Gives their number.
  std::uint32_t resume(const Activities& previous, const ReloadMap& reload_map);

  void begin_rows(std::span<const Agenda::Change> changes);
  // After the calendar has jumped: spectators, and those with a new row, are put at their places.
  void skip_to_rows(std::span<const Agenda::Change> changes);
  void end_walk(const nav::Arrival& arrival);

  // For Population. With `in_place` it walks from where it was put.
  void add(NpcId npc, bool in_place);
  void remove(NpcId npc);
  // For one whose state has been read from another district, where it held that seat. It carries on
  // undisturbed unless the place is full, or its row may have changed.
  void settle_in(NpcId npc, PlaceId seat, bool same_row);
  // For one whose state could not be read to its end.
  void discard(NpcId npc);
  // Gives it a schedule of its own, or with null its entry's again. It carries on undisturbed if
  // the row that is now current is for the same place and template. Before the first tick it is
  // put at that row's place.
  void change_schedule(NpcId npc, std::shared_ptr<const world::Schedule> schedule);

  // Whether it has reached the place of its row, and whether it is there now and at its template.
  bool has_arrived(NpcId npc) const { return arrived_[npc]; }
  bool is_at_row(NpcId npc) const { return steps_[npc] == Step::kActive; }
  bool is_travelling(NpcId npc) const { return steps_[npc] == Step::kTravelling; }
  bool is_waiting(NpcId npc) const { return steps_[npc] == Step::kWaiting; }
  bool is_stranded(NpcId npc) const { return steps_[npc] == Step::kStranded; }
  bool is_spectator(NpcId npc) const {
    return steps_[npc] == Step::kGoingToSlot || steps_[npc] == Step::kWatching;
  }

  // Whether a fault has aborted the template that it should be running now.
  bool has_failed(NpcId npc) const;

  Borrower borrower_of(NpcId npc) const;
  // The director may always, a feeling if it is out of doors, a player if it is awake and not
  // performing, and the rest only where a show might invite it; and none from a later borrower.
  bool may_borrow(NpcId npc, Borrower borrower) const;
  // Needs may_borrow, or that the same borrower has it already. It keeps its seat.
  void borrow(NpcId npc, Detour detour);
  // It goes to its current row from where it stands. Does nothing unless that borrower has it.
  void give_back(NpcId npc, Borrower borrower);
  std::vector<DetourNews> take_detour_news() { return std::exchange(detour_news_, {}); }

  struct Stranding {
    NpcId npc;
    PlaceId place;
  };
  // Those who found no way to the place of their row in this tick, for a module's react().
  std::span<const Stranding> strandings() const { return strandings_; }
  // Ground has opened. Those of the stranded to whom that gives a way will set out.
  void retry_stranded() { retry_wanted_ = true; }
  // Once a tick, before the crowd moves: a few of those whom a block has cut off look for a place
  // that they can reach.
  void help_stranded();

  // Puts its body there at once, and tells clients so.
  void jump_to(NpcId npc, const nav::GroundPoint& ground);

  bool may_be_invited(NpcId npc) const;
  bool may_greet(NpcId npc) const;
  void attend(const Shows::Invitation& invitation);
  void return_to_row(NpcId npc);

  // What it is about, in words.
  std::string status(NpcId npc) const;
  // The shared state is read first, and an NPC's station before its errand.
  void serialize_shared(StateStream& stream);
  void serialize(NpcId npc, StateStream& stream);

 private:
  enum class Step : std::uint8_t {
    kBetween,  // Only within a tick.
    kTravelling,
    kWaiting,
    kActive,
    kStranded,
    kGoingToSlot,
    kWatching,
    kOnDetourWay,
    kOnDetour,
  };
  enum class Travel : std::uint8_t { kOnFoot, kAtOnce };

  bool is_borrowed(NpcId npc) const { return steps_[npc] >= Step::kOnDetourWay; }
  bool is_performing(NpcId npc) const;
  bool sleeps_indoors(NpcId npc, PlaceId place) const;
  Random draw(NpcId npc) const;
  void record(TraceEvent::Kind kind, NpcId npc, const world::Row& row);

  void drop(NpcId npc, const world::Row& row);
  void find_room(std::span<const NpcId> npcs, Travel travel);
  void set_out(NpcId npc, Travel travel);
  void wait_for_room(NpcId npc, Travel travel);
  nav::GroundPoint choose_post(NpcId npc, PlaceId place, Travel travel) const;
  void set_indoors(NpcId npc, bool indoors);
  void start_row(NpcId npc, std::int32_t late_s);
  void end_activity(NpcId npc, behaviour::TreeId activity);
  void start_activity(NpcId npc, const behaviour::Invocation& activity, std::int32_t late_s);

  // errands_reload.cpp
  const behaviour::Invocation* running_activity(NpcId npc) const;
  bool resume_activity(NpcId npc, const Activities& previous,
                       const behaviour::TreeTransfer& transfer);

  // errands_stranded.cpp
  bool may_reach(NpcId npc, PlaceId place) const;
  void strand(NpcId npc);

  // errands_detours.cpp
  void reach_detour(NpcId npc);
  void drop_detour(NpcId npc, Step step);
  void lose_detour(NpcId npc);

  Town& town_;
  Agenda& agenda_;
  Seats& seats_;
  BehaviourTrees& trees_;
  Shows& shows_;
  Nearby& nearby_;
  std::vector<Step> steps_;
  // Whether it has reached the place of its row, whatever it has done since.
  std::vector<bool> arrived_;
  std::map<NpcId, Detour> detours_;
  std::vector<DetourNews> detour_news_;
  std::vector<Stranding> strandings_;
  // The stranded whose turn for help is still to come.
  absl::btree_set<NpcId> to_help_;
  bool retry_wanted_ = false;
};

}  // namespace townsfolk::sim
