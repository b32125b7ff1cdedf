#pragma once

#include <absl/container/btree_set.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "server/sim/activity/activity_section.h"

namespace townsfolk::sim {

// Decides who controls each NPC. An NPC has a stack of activities with its schedule at the bottom,
// and only the top one moves its body. A covered activity is suspended: it keeps its tree, its walk
// and its reservations, and resumes when it is the top again.
//
// Every activity goes through the same steps: it finds room, walks to its place, and runs its tree.
class Activities {
 public:
  using Holder = Reservations::Holder;
  // What happens to the trees of an NPC that is removed.
  enum class Ending : std::uint8_t { kAbortTrees, kDropTrees };

  Activities(Town& town, Agenda& agenda, Reservations& reservations, BehaviourTrees& trees,
             Nearby& nearby, Seats& seats);

  // Call it while the town is still empty.
  ActivityId add_kind(ActivityKind kind) { return stacks_.add_kind(std::move(kind)); }

  // False if the NPC has an activity of that kind or of a higher priority, or if the kind may not
  // interrupt its schedule.
  bool may_start(Slot npc, ActivityId kind) const;
  // Needs may_start(), or that the NPC's top activity is of that kind, which it then replaces.
  void start(Slot npc, ActivityId kind, Activity activity, Travel travel = Travel::kOnFoot);
  // Ends the activity, even a suspended one, and frees its reservations. The one below resumes.
  // It does nothing if the NPC has no such activity.
  void end(Slot npc, ActivityId kind, Travel travel = Travel::kOnFoot);
  // As end(), but the activity below goes on from where the NPC stands, and does not walk back.
  void end_in_place(Slot npc, ActivityId kind);
  // Gives the kind for a call from the top activity: see ActivityKind::is_call. It gives nothing
  // if that activity outranks every call.
  std::optional<ActivityId> next_call(Slot npc) const;
  // Gives the nearest place at which start() would find room for an activity of that kind, or
  // kNoPlace. That may be a seat which a less urgent activity has reserved and not yet occupied.
  PlaceId find_room(Slot npc, world::DestinationId go, ActivityId kind);
  // Takes such a seat from its NPC, for `take` to fill. With no number, it is any of the place.
  // Gives false if there is none.
  bool take_reserved_seat(PlaceId place, std::optional<std::uint32_t> number, int priority,
                          const std::function<void()>& take);
  // The schedule goes on to its next row, and the owner of any other activity hears kNoWay.
  void send_away(Holder holder);
  // Those who wait get the room that has come free.
  void serve_queues() { runner_.serve_queues(); }
  // If the NPC is on its way to the place of that activity, this puts it there and gives true.
  bool skip_walk(Slot npc, ActivityId kind);
  // True for a suspended one too.
  bool has(Slot npc, ActivityId kind) const { return stacks_.find(npc, kind) != nullptr; }
  // The schedule, and then each other activity.
  std::vector<Holder> holders_of(Slot npc) const;
  // Whether that activity's tree, running or suspended, waits for the WalkHandler.
  bool waits_for_handler(Holder holder) const;
  // Gives the activity that moves the body.
  ActivityId top(Slot npc) const { return stacks_.top(npc); }
  // The top activity, or the one that has made it if it is a call.
  ActivityId top_caller(Slot npc) const;
  int top_priority(Slot npc) const { return stacks_.kind(top(npc)).priority; }
  // The step of the top activity.
  Step step(Slot npc) const { return stacks_.step(npc); }

  // Gives the NPC a schedule of its own, or with null its entry's again. It is not disturbed if the
  // row that is now current has the same place and template. Before the first tick, it is put at
  // that row's place.
  void change_schedule(Slot npc, std::shared_ptr<const world::Schedule> schedule);
  // Sends the NPC to another place of its row, the nearest with room that `accepts`. It gives
  // false, and changes nothing, if there is none. The schedule must be the top activity.
  bool go_to_other_place(Slot npc, const std::function<bool(PlaceId)>& accepts,
                         std::string_view cause);
  // The next three are for a schedule that is on top, and that the WalkHandler leads. The first
  // changes its place. The second takes room there, unless it is a customer, and sets out again.
  // The third starts its template where it stands.
  void set_row_place(Slot npc, PlaceId place);
  void enter_row_place(Slot npc);
  void start_row_here(Slot npc);
  // The NPC's suspended schedule gives up its room and its progress, and will start its row afresh.
  void abandon_row(Slot npc);

  // Whether the NPC has reached the place of its row, whatever it has done since.
  bool has_arrived(Slot npc) const { return stacks_.has_arrived(npc, ActivityId::kSchedule); }
  // Whether the schedule is the top activity, and runs its template.
  bool is_at_row(Slot npc) const { return is_schedule_at(npc, Step::kActive); }
  bool is_waiting(Slot npc) const { return is_schedule_at(npc, Step::kWaiting); }
  bool is_stranded(Slot npc) const { return is_schedule_at(npc, Step::kStranded); }
  // Whether the NPC runs the template of its row at a stage whose event waits for that.
  bool is_performing(Slot npc) const;
  // Whether a fault has aborted the template that the NPC should be running now.
  bool has_failed(Slot npc) const;
  // False while any of its activities must stay in this district.
  bool may_cross_border(Slot npc) const;
  // Whether the NPC is out of the town, or on its way out.
  bool is_absent(Slot npc) const { return stacks_.has_any(npc, &ActivityKind::leaves_town); }
  // Whether an override or an absence has taken the NPC from its day, even under another activity.
  bool is_taken_from_day(Slot npc) const {
    return stacks_.has_any(npc, &ActivityKind::replaces_day);
  }
  // What the NPC is doing, in words.
  std::string status(Slot npc) const;
  const ActivityStacks& stacks() const { return stacks_; }

  // An NPC has found no way to the place of its row. A listener must not start or end activities.
  Signal<Slot, PlaceId>& stranded = runner_.stranded;
  // An NPC has begun (true) or has stopped running the template of its row at that place.
  Signal<Slot, PlaceId, bool>& row_running = runner_.row_running;
  // An NPC's row has changed, or one of its activities has ended. A listener must not start or end
  // activities.
  Signal<Slot> control_changed;
  // These NPCs have come in with no state, and are about to take up their rows. A listener may
  // start an activity instead.
  Signal<std::span<const Slot>>& placing = section_.placing;
  // An activity is about to be suspended, goes on with its progress, or has lost that. A listener
  // must not start or end activities.
  Signal<Holder>& suspending = runner_.suspending;
  Signal<Holder>& resumed = runner_.resumed;
  Signal<Holder>& stopped = runner_.stopped;
  // What the owner of a call hears.
  Signal<Holder, ActivityEvent> call_event;
  // It comes whenever events are delivered. A listener may start and end activities.
  Signal<> settling;
  // A numbered slot of that place has come free.
  Signal<PlaceId>& slot_freed = runner_.slot_freed;

  // Ground has opened, so the stranded look for a way again.
  void retry_stranded() { retry_wanted_ = true; }
  // It follows retry_stranded(), just before the step of the crowd that heeds the opening.
  Signal<> ground_opened;
  // Call it once a tick, before the crowd moves. A few of those whom a block has cut off look for a
  // place that they can reach.
  void help_stranded();

  // The core calls the functions from here on.
  void begin_rows(std::span<const Agenda::Change> changes);
  // After the calendar has jumped.
  void skip_to_rows(const Agenda::Jumped& jumped);
  void end_walks(std::span<const nav::Arrival> arrivals);
  void deliver_events();
  // Ends all the NPC's activities.
  void remove(Slot npc, Ending ending);
  // Call it between ticks. It visits every NPC.
  void check_invariants() const;
  // How many NPCs the last load left in the middle of the template that they were running.
  std::uint32_t undisturbed_count() const { return section_.undisturbed_count(); }

 private:
  bool is_schedule_at(Slot npc, Step wanted) const {
    return top(npc) == ActivityId::kSchedule && step(npc) == wanted;
  }
  bool is_performance(Slot npc, PlaceId place) const;
  std::string describe_step(Slot npc) const;
  std::optional<Holder> find_reserver(PlaceId place, std::optional<std::uint32_t> number,
                                      int priority) const;
  void end_call_of(Slot npc, ActivityId kind);
  void remove_frame(Slot npc, ActivityId kind);
  void end_frames_if(Slot npc, bool (*ends)(const ActivityKind&));
  void resume_top(Slot npc, Travel travel);
  void leave_row(Slot npc, const world::Row& ended);
  void take_up_rows(std::span<const Slot> npcs, Travel travel);

  Town& town_;
  Agenda& agenda_;
  Reservations& reservations_;
  BehaviourTrees& trees_;
  Seats& seats_;
  ActivityStacks stacks_;
  ActivityRunner runner_;
  ActivitySection section_;
  // In order of priority. Empty unless World::is_social.
  std::vector<ActivityId> calls_;
  // The stranded whose turn for help is still to come.
  absl::btree_set<Slot> to_help_;
  // The stranded who could reach no place with room. They look again when room comes free.
  absl::btree_set<Slot> cut_off_;
  bool retry_wanted_ = false;
  bool room_was_freed_ = false;
};

}  // namespace townsfolk::sim
