#pragma once

#include <absl/container/btree_map.h>

#include <span>
#include <string_view>
#include <vector>

#include "server/sim/activity/activity_stack.h"
#include "server/sim/activity/seats.h"
#include "server/sim/schedule/agenda.h"
#include "server/sim/spatial/nearby.h"

namespace townsfolk::sim {

// Takes each NPC's top activity through its steps: it finds room, walks to the place, and runs the
// template. It also suspends, resumes and stops an activity. Activities decides when.
class ActivityRunner {
 public:
  using Holder = Reservations::Holder;
  struct Event {
    Slot npc;
    ActivityId kind;
    // Frame::serial of the activity.
    std::uint32_t serial;
    ActivityEvent what;
  };

  ActivityRunner(Town& town, Agenda& agenda, Reservations& reservations, BehaviourTrees& trees,
                 Nearby& nearby, Seats& seats, ActivityStacks& stacks);

  // Gives the template of that activity of the NPC, or null if it has none.
  const behaviour::Invocation* tree_of(Slot npc, ActivityId kind) const;
  // For the trace: gives that template, or else the row's.
  behaviour::TreeId tree_id_of(Slot npc, ActivityId kind) const;
  // Whether the top activity takes the NPC indoors at that place.
  bool ends_indoors(Slot npc, PlaceId place) const;

  // The schedule of each NPC takes room for its row, or joins a queue, unless it has done so.
  void reserve_for_rows(std::span<const Slot> npcs, Travel travel);
  // Those who waited longest get the room that has been freed, and set out for it.
  void serve_queues(Travel travel = Travel::kOnFoot);
  // Starts the top activity, or takes it up where it was suspended. Its step must be kNew.
  void resume(Slot npc, Travel travel = Travel::kOnFoot, std::string_view cause = {});
  // The top activity lets go of the body, and keeps its progress. Its step becomes kNew.
  void suspend(Slot npc);
  // Any activity of the NPC loses its tree, its progress and any slot that its tree has claimed. If
  // it is the top one, its step becomes kNew. `waited_for` is for the trace.
  void stop(Slot npc, ActivityId kind, behaviour::TreeId waited_for);
  void stop(Slot npc, ActivityId kind);
  void reserve_slot(Holder holder, Reservations::PlaceSlot slot);
  void release_slot(Holder holder);
  // Frees the slot that the activity's tree has claimed, if any, and gives the old post back.
  void end_claim(Holder holder);
  void end_walk(Slot npc, bool reached);
  bool has_events() const { return !events_.empty(); }

  // The top activity has arrived where the NPC stands, and starts its template.
  void activate(Slot npc, std::int32_t late_s);
  void notify(Slot npc, const Frame& frame, ActivityEvent what);
  std::vector<Event> take_events() { return std::exchange(events_, {}); }

  // The post that an activity had before its tree claimed a slot.
  absl::btree_map<Holder, nav::GroundPoint> posts_before_claims;
  // As in Activities.
  Signal<Slot, PlaceId> stranded;
  Signal<Slot, PlaceId, bool> row_running;
  Signal<PlaceId> slot_freed;
  // A place that was full has room.
  Signal<> room_freed;
  Signal<Holder> suspending, resumed, stopped;

 private:
  Random draw(Slot npc) const;
  // With no place, the NPC goes in at that of its station.
  void set_indoors(Slot npc, bool indoors, PlaceId place = world::kNoPlace);
  nav::GroundPoint choose_post(Slot npc, PlaceId place, Travel travel) const;
  void set_out_for_row(Slot npc, Travel travel, std::string_view cause);
  void set_out_to(Slot npc, PlaceId place, Travel travel, std::string_view cause, float pace = 1);
  void set_out_for(Slot npc, const Frame& frame, Travel travel);
  void enter_door(Slot npc);
  void wait_for_room(Slot npc, PlaceId place, Travel travel);
  void walk_to_place(Slot npc, PlaceId place, const nav::WalkGoal& goal);
  // Gives the place at which another member of the party has room for the same row, or kNoPlace.
  PlaceId place_of_party(Slot npc) const;
  void reserve_with_party(Slot npc, const nav::GroundPoint& from);
  // Null unless the top activity has a seat at that place.
  const world::Seat* own_seat(Slot npc, PlaceId place) const;
  bool moves_onto_seat(Slot npc);
  void go_back(Slot npc, const Progress& progress, Travel travel);
  void restore_progress(Slot npc);
  void leave_step(Slot npc, behaviour::TreeId waited_for, bool continues);
  void find_no_way(Slot npc);
  bool claim_slot(Slot npc);
  void free_reserved_slot(Slot npc, PlaceId place);

  Town& town_;
  Agenda& agenda_;
  Reservations& reservations_;
  BehaviourTrees& trees_;
  Nearby& nearby_;
  Seats& seats_;
  ActivityStacks& stacks_;
  std::vector<Event> events_;
};

}  // namespace townsfolk::sim
