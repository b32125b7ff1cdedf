#pragma once

#include <absl/container/btree_map.h>

#include <optional>
#include <string>
#include <string_view>

#include "server/sim/entity/alarms.h"
#include "server/sim/modules/minds/avoidance.h"
#include "server/sim/modules/minds/moods.h"

namespace townsfolk::saved {
class Errands;
}

namespace townsfolk::sim {

// Sends NPCs on the world's errands. An errand that an emotion or a lesson starts is a reaction,
// which is an activity of higher priority than the others. An NPC without a mind runs an errand too
// if its tree asks for one.
class Errands {
 public:
  Errands(MindPool& pool, const Memories& memories, const Moods& moods, Avoidance& avoidance,
          Activities& activities, const Agenda& agenda, Reservations& reservations);

  // Whether the NPC is free for an errand that is no reaction. It may run in parallel.
  bool may_start(Slot npc) const { return activities_.may_start(npc, errand_); }
  // Does nothing unless the NPC is free.
  void follow_urge(Mind& mind, emotion::Motive motive);
  // Starts the last errand that the NPC remembers as unfinished, if the NPC is free.
  void resume_mission(Mind& mind);
  // Starts the lesson's errand on any row, unless a lesson or a hold has the NPC.
  void follow_lesson(Mind& mind, world::LessonId lesson);
  // Starts the emotion's errand, if the row allows. `source` is what the emotion is about, in words
  // that can follow its name, such as "of the bang".
  void react(const Mind& mind, Moods::Felt felt, std::string_view source);
  // The NPC's tree asks for the errand. It waits for start_asked(), so that the rest of what the
  // tree did in this tick is carried out before the tree is suspended.
  void ask(Slot npc, world::ErrandId errand) { asked_.emplace(npc, errand); }
  void start_asked();

  // Ends the errands whose time is up, and those that have waited too long for room.
  void advance();
  // Fits what was loaded for the NPC to its activities and to the world's errands.
  void mend(Slot npc);
  void remove(Slot npc);

  std::uint64_t begun_count() const { return begun_; }

 private:
  // The values equal those of saved::Errands::Cause.
  enum class Cause : std::uint8_t { kMotive, kTree, kMission, kEmotion, kLesson };
  struct Errand {
    Cause cause = Cause::kMotive;
    world::ErrandId id = 0;
    PlaceId place = world::kNoPlace;
    // How long it runs from when the NPC arrives or resumes it. In start(), 0 is its full time.
    std::uint32_t ticks = 0;
    // It is 0 until the NPC has arrived, and while the errand is suspended.
    proto::Tick end_tick = 0;
    // Of the emotion that it reacts to.
    float intensity = 0;
    // How long the NPC waited for room before it was last interrupted.
    std::uint32_t waited_ticks = 0;
    // When it stops waiting for room. It is 0 if it does not wait.
    proto::Tick give_up_tick = 0;
  };
  // An NPC and the kind of the activity that runs its errand.
  using Key = Reservations::Holder;
  using Running = absl::btree_map<Key, Errand>;
  using Asked = absl::btree_multimap<Slot, world::ErrandId>;

  ActivityId kind_of(Cause cause) const { return cause >= Cause::kEmotion ? reaction_ : errand_; }
  const world::Errand& rule_of(const Errand& errand) const {
    return pool_.rules.errands[errand.id];
  }
  bool is_at(Key key, Step step) const {
    return activities_.top(key.npc) == key.activity && activities_.step(key.npc) == step;
  }

  bool may_start(Slot npc, const Errand& errand) const;
  bool avoids(Slot npc, PlaceId place) const;
  PlaceId choose_place(Slot npc, world::DestinationId go);
  // The activity must be allowed to start. It gives false if the errand has no place to go to.
  // `why` is the short cause for the trace and the status, and `cause` is the one for `explain`.
  bool start(Slot npc, Errand errand, std::string_view why, std::string cause);
  void on_event(Key key, ActivityEvent event);
  void update_timers(Key key, Errand& errand) const;
  void set_alarm(Slot npc);
  void remember_unfinished(Slot npc, const Errand& errand) const;
  void forget_unfinished(Slot npc, const Errand& errand) const;
  // Gives true if the errand is over.
  bool advance(Key key, Errand& errand);
  void finish(Slot npc, const Errand& errand);
  void give_up(Slot npc, const Errand& errand);
  bool matches_activity(Key key, const Errand& errand) const;
  void note(Slot npc, std::string_view event, const Errand& errand, std::string_view why = "");

  bool save(const Running& running, const Asked& asked, Slot npc, saved::Errands& out,
            NpcOutput& more) const;
  void load(Slot npc, const saved::Errands& in, const SnapshotReader& reader);

  MindPool& pool_;
  Town& town_;
  const Memories& memories_;
  const Moods& moods_;
  Avoidance& avoidance_;
  Activities& activities_;
  const Agenda& agenda_;
  Reservations& reservations_;
  ActivityId errand_;
  ActivityId reaction_;
  Running running_;
  // When each NPC's errands next need a look. It follows from `running_` and the activities.
  Alarms alarms_;
  std::vector<Slot> woken_;
  Asked asked_;
  std::uint64_t begun_ = 0;
};

}  // namespace townsfolk::sim
