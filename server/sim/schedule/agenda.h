#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "server/sim/entity/alarms.h"
#include "server/sim/schedule/row_chooser.h"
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

  // The row that an NPC is in, where its schedule has choices.
  struct Choice {
    // An index into the schedule's rows.
    std::uint16_t row = 0;
    // How many turns have been skipped since it fired. The count stops at its highest value.
    std::uint16_t turns_ago = 0;
  };

  // Each NPC's schedule and row at a cut.
  struct Captured {
    const world::Schedule* own_schedule(Slot npc) const {
      return own_schedules.empty() ? nullptr : own_schedules[npc].get();
    }
    const world::Schedule& schedule_of(Slot npc) const;
    const world::Row& row(Slot npc) const {
      const world::Schedule& rows = schedule_of(npc);
      return rows.has_choices ? rows.rows[choices[npc].row] : rows.row(turns[npc]);
    }

    const world::World& rules;
    const Roster& roster;
    const std::vector<std::int64_t>& turns;
    const std::vector<Choice>& choices;
    const std::vector<std::shared_ptr<const world::Schedule>>& own_schedules;
  };

  struct Jumped {
    std::vector<Slot> npcs;
    // Those of them whose row is now another.
    std::vector<Change> changes;
  };

  Agenda(Town& town, const Reservations& reservations, Conditions& conditions);
  Captured capture(Cut& cut) const;

  // The turn at which the NPC's row fired. Any later turns that have passed were skipped.
  std::int64_t fired_turn(Slot npc) const;
  // Gives the row that fires at that turn, if any does. Only for the fired turn and those that have
  // passed since is that certain. For any other, it is what would be chosen now.
  std::optional<RowChooser::Firing> firing_at(Slot npc, std::int64_t turn) const;
  const world::Schedule& schedule_of(Slot npc) const;
  // Whether the NPC was given a schedule in place of its entry's. Such a schedule is saved with the
  // NPC, and is dropped if a reload takes away a place, a template or a text that it names.
  bool has_own_schedule(Slot npc) const { return !own_schedules_.empty() && own_schedules_[npc]; }
  // False for an NPC that is being loaded, until it has a row.
  bool has_row(Slot npc) const { return turns_[npc] != kNoTurn; }
  const world::Row& row(Slot npc) const { return now().row(npc); }
  // Game seconds since the row's `arrive_by`; 0 if it has none, or that is still to come.
  std::int32_t late_s(Slot npc) const;

  // Moves on those whose next row has come, and lists them in order if it is another row.
  std::vector<Change> advance();
  // advance() leaves out those whose choice may depend on the room that is left. Each of them must
  // be moved on alone, and take its room before the next.
  std::span<const Slot> left_to_advance() const { return contenders_; }
  std::vector<Change> advance(Slot npc);
  // The NPC's row has `if_full: skip`, and others have taken the room since it was chosen. It must
  // not have begun that row.
  void choose_again(Slot npc);
  // The NPC and its party go on to the next row that fires, before its time.
  std::vector<Change> skip_ahead(Slot npc);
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

  // The last turn that an NPC has passed, and its choice.
  struct Position {
    std::int64_t turn = 0;
    Choice choice;
  };
  // A row with `arrive_by` that an NPC may soon have to set out for.
  struct Deadline {
    Position position;
    schedule::Moment due;
    // If false, its condition does not hold now, but may by then.
    bool fires = true;
  };

  Captured now() const { return {town_.world, town_.roster, turns_, choices_, own_schedules_}; }
  proto::Tick next_row_tick(Slot npc) const;
  bool waits_to_jump(Slot npc) const {
    return !to_jump_.empty() && has_row(npc) && alarms_.due(npc) == Alarms::kOff;
  }
  void set_own_schedule(Slot npc, std::shared_ptr<const world::Schedule> own);
  void set_alarm(Slot npc);
  void put_at(Slot npc, Position position);
  void move_to(Slot npc, Position position, std::vector<Change>& changes);
  // Gives the member of the NPC's party whose rows they all follow, or else the NPC itself.
  Slot lead_of(Slot npc) const;
  Position position_of(Slot npc) const;
  void follow(Slot npc, Slot lead, std::vector<Change>& changes);
  void lead_party(Slot lead, std::vector<Change>& changes);
  void wake(Slot npc, std::vector<Change>& changes);
  float gathering_m(Slot lead) const;
  void pass_turns(Slot npc, std::vector<Change>& changes);
  void note_skip(Slot npc, std::int64_t turn);
  Position look_back(Slot npc, std::int64_t turn, RowChooser::Room room) const;
  Position current_position(Slot npc, RowChooser::Room room = RowChooser::Room::kCounted) const;
  static std::optional<Position> find_fired_row(const world::Schedule& rows, std::int64_t turn,
                                                std::uint32_t text_hash);
  bool needs_room_to_choose(Slot npc) const;
  bool may_have_deadline(Slot npc) const;
  void list_deadlines(Slot npc);
  // Gives the work that it took.
  std::int64_t judge_departure(Slot npc, std::vector<Change>& changes);
  std::int64_t current_turn(Slot npc) const;
  void judge_departures(std::vector<Change>& changes);
  void load(Slot npc, const saved::Schedule& in, const SnapshotReader& reader);
  void serialize_exact(Slot npc, StateStream& stream);

  Town& town_;
  const Reservations& reservations_;
  RowChooser chooser_;
  // kNoTurn in an empty slot.
  std::vector<std::int64_t> turns_;
  // Empty unless a schedule of the world has choices.
  std::vector<Choice> choices_;
  // Empty until somebody is given one.
  std::vector<std::shared_ptr<const world::Schedule>> own_schedules_;
  Alarms alarms_;
  std::vector<Slot> woken_;
  std::vector<Slot> contenders_;
  std::vector<Deadline> deadlines_;
  std::uint64_t skipped_count_ = 0;
  // Those whom the last jump has not reached yet. Their alarms are off. One who has got a new row
  // meanwhile is skipped.
  std::deque<Slot> to_jump_;
  // Those who must work out whether it is time to set out, each with the turn that it is in.
  std::deque<std::pair<Slot, std::int64_t>> undecided_;
  nav::Router::Scratch scratch_;
  nav::Route route_;
};

}  // namespace townsfolk::sim
