#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "server/sim/entity/alarms.h"
#include "server/sim/places/reservations.h"
#include "server/sim/town/town.h"

namespace townsfolk::saved {
class Schedule;
}

namespace townsfolk::sim {

// Which row of its schedule each NPC is in, and when the next begins.
class Agenda {
 public:
  // An NPC has left the row `ended` for another.
  struct Change {
    Slot npc;
    const world::Row* ended;
  };

  // Each NPC's schedule and row at a cut.
  struct Captured {
    const world::Schedule* own_schedule(Slot npc) const {
      return own_schedules.empty() ? nullptr : own_schedules[npc].get();
    }
    const world::Schedule& schedule_of(Slot npc) const;
    const world::Row& row(Slot npc) const { return schedule_of(npc).row(turns[npc]); }

    const world::World& rules;
    const Roster& roster;
    const std::vector<std::int64_t>& turns;
    const std::vector<std::shared_ptr<const world::Schedule>>& own_schedules;
  };

  struct Jumped {
    std::vector<Slot> npcs;
    // Those of them whose row is now another.
    std::vector<Change> changes;
  };

  Agenda(Town& town, const Reservations& reservations);
  Captured capture(Cut& cut) const;

  std::int64_t turn(Slot npc) const { return turns_[npc]; }
  const world::Schedule& schedule_of(Slot npc) const;
  // Whether the NPC was given a schedule in place of its entry's. Such a schedule is saved with the
  // NPC, and is dropped if a reload takes away a place, a template or a text that it names.
  bool has_own_schedule(Slot npc) const { return !own_schedules_.empty() && own_schedules_[npc]; }
  // False for an NPC that is being loaded, until it has a row.
  bool has_row(Slot npc) const { return turns_[npc] != kNoTurn; }
  const world::Row& row(Slot npc) const { return schedule_of(npc).row(turns_[npc]); }
  // Game seconds since the row's `arrive_by`; 0 if it has none, or that is still to come.
  std::int32_t late_s(Slot npc) const;

  // Moves on those whose next row has come, and lists them in order if it is another row.
  std::vector<Change> advance();
  // After the calendar was nudged by so much: everyone stays in their row.
  void retime(std::int64_t by_ms);
  // After the calendar has jumped: everyone is to take the row that is current, those whom an
  // avatar may see first. Until its turn comes, an NPC stays in its old row.
  void start_jump();
  std::uint32_t left_to_jump() const { return to_jump_.size(); }
  // Gives one tick's share of them their rows. Both lists are in order.
  Jumped continue_jump();
  // For Activities. The NPC takes the current row of that schedule, or with null of its entry's.
  void start(Slot npc, std::shared_ptr<const world::Schedule> own = nullptr);
  void remove(Slot npc);

 private:
  static constexpr std::int64_t kNoTurn = INT64_MIN;

  proto::Tick next_row_tick(Slot npc) const;
  bool waits_to_jump(Slot npc) const {
    return !to_jump_.empty() && has_row(npc) && alarms_.due(npc) == Alarms::kOff;
  }
  void set_own_schedule(Slot npc, std::shared_ptr<const world::Schedule> own);
  void set_alarm(Slot npc);
  void take_turn(Slot npc, std::int64_t turn, std::vector<Change>& changes);
  std::int64_t current_turn(Slot npc) const;
  void judge_departures(std::vector<Change>& changes);
  void load(Slot npc, const saved::Schedule& in, const SnapshotReader& reader);
  void serialize_exact(Slot npc, StateStream& stream);

  Town& town_;
  const Reservations& reservations_;
  // kNoTurn in an empty slot.
  std::vector<std::int64_t> turns_;
  // Empty until somebody is given one.
  std::vector<std::shared_ptr<const world::Schedule>> own_schedules_;
  Alarms alarms_;
  std::vector<Slot> woken_;
  // Those whom the last jump has not reached yet. Their alarms are off. One who has got a new row
  // meanwhile is skipped.
  std::deque<Slot> to_jump_;
  // Those who must work out whether it is time to set out, each with the turn that it is in.
  std::deque<std::pair<Slot, std::int64_t>> undecided_;
  nav::Router::Scratch scratch_;
  nav::Route route_;
};

}  // namespace townsfolk::sim
