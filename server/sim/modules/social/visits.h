#pragma once

#include <absl/container/flat_hash_map.h>

#include "server/sim/modules/social/joint_walks.h"
#include "server/sim/modules/social/service.h"

namespace townsfolk::sim {

// Takes an NPC to a place, through its queue, and to its turn there. A tree starts a visit with the
// word `visit`. A row starts one if it goes to a queue, or to a service that it does not keep.
class Visits {
 public:
  Visits(const Services& services, JointWalks& joint_walks, Lines& lines, Scenes& scenes,
         Service& service);

  // For the top activity, whose tree then waits.
  void start(Slot npc, world::DestinationId go, std::optional<behaviour::TreeId> run);
  // These two are as in WalkHandler.
  bool takes_row(Slot npc, PlaceId place);
  bool takes_arrival(Slot npc, bool reached);
  void stop(Slot npc) { tasks_.erase(tasks_.top(npc)); }
  bool has_any(Slot npc) const { return tasks_.has_any(npc); }
  bool leads(Slot npc) const { return tasks_.find_top(npc) != nullptr; }
  bool is_in_line(Slot npc) const;
  // Whether that activity is the use of a place.
  bool owns(Holder call) const;
  bool settle();

 private:
  // Saves hold these numbers.
  enum class Stage : std::uint8_t {
    kChoosing,
    kGoing,
    kInLine,
    // A call runs its template at the place.
    kUsing,
    // It makes room for the next.
    kSteppingAside,
    kDone,
    // A row has found no place, and will look again.
    kResting,
  };
  struct Visit {
    world::DestinationId go = world::kHome;
    std::optional<behaviour::TreeId> run;
    bool is_for_row = false;
    Stage stage = Stage::kChoosing;
    WalkState walk = WalkState::kNotSent;
    PlaceId place = world::kNoPlace;
    std::vector<PlaceId> tried;
    std::optional<bool> result;
    std::uint64_t ticket = 0;
    std::uint32_t spot = 0;
    // When the stage began.
    proto::Tick since = 0;
    std::optional<proto::Tick> away_since;
    ActivityId call = ActivityId::kSchedule;
  };

  // These four are in visits_saved.cpp.
  static void save(const Visit& visit, saved::Tasks::Task& task, SnapshotWriter& writer,
                   const ActivityStacks& kinds);
  std::optional<Visit> load(Holder holder, const saved::Tasks::Task& task,
                            const SnapshotReader& reader);
  bool goes_on_after_load(Holder holder, Visit& visit);
  void describe(Slot npc, std::string& status) const;

  // These three are in visits_choice.cpp.
  PlaceId choose_place(Slot npc, const Visit& visit);
  bool will_do(Slot npc, const Visit& visit, PlaceId place) const;
  bool is_good(Slot npc, PlaceId place) const;

  void connect(const Services& services);
  bool moves_body(Holder holder, const Visit& visit) const;
  std::optional<Holder> find_at(Slot npc, Stage stage) const;
  void set_stage(Holder holder, Visit& visit, Stage stage, bool was_served = false);
  void try_elsewhere(Holder holder, Visit& visit);
  void review(Holder holder, Visit& visit);
  void choose(Holder holder, Visit& visit);
  void approach(Holder holder, Visit& visit);
  bool keeps_turn(Holder holder, Visit& visit);
  void stand_in_line(Holder holder, Visit& visit);
  bool is_ready(Slot npc, PlaceId place);
  void use(Holder holder, Visit& visit, PlaceId place);
  void review_use(Holder holder, Visit& visit);
  void step_aside(Holder holder, Visit& visit);
  void rest(Holder holder, Visit& visit);
  void finish(Holder holder, Visit& visit);

  Town& town_;
  const Agenda& agenda_;
  const Reservations& reservations_;
  BehaviourTrees& trees_;
  Activities& activities_;
  JointWalks& joint_walks_;
  Lines& lines_;
  Scenes& scenes_;
  Service& service_;
  Tasks<Visit> tasks_;
  // A copy of each destination's index, in which a choice closes the places that it has seen.
  absl::flat_hash_map<world::DestinationId, world::PlaceIndex> candidates_;
};

}  // namespace townsfolk::sim
