#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "server/sim/entity/alarms.h"
#include "server/sim/places/seats.h"
#include "server/sim/town/town.h"

namespace townsfolk::sim {

// Which row of its schedule each NPC is in, and when the next begins.
class Agenda {
 public:
  struct Change {
    NpcId npc;
    const world::Row* ended;
  };

  // Everyone starts in the row that is current.
  Agenda(const Town& town, const Seats& seats);

  std::int64_t turn(NpcId npc) const { return turns_[npc]; }
  const world::Schedule& schedule_of(NpcId npc) const;
  // Null unless it was given one.
  std::shared_ptr<const world::Schedule> own_schedule(NpcId npc) const;
  const world::Row& row(NpcId npc) const { return schedule_of(npc).row(turns_[npc]); }
  // Game seconds since the row's `arrive_by`; 0 if it has none, or that is still to come.
  std::int32_t late_s(NpcId npc) const;

  // Moves on those whose next row has come, and lists them in order if it is another row.
  std::vector<Change> advance();
  // After the calendar was nudged: everyone stays in their row.
  void retime();
  // After the calendar has jumped: everyone takes the row that is current. Lists them likewise.
  std::vector<Change> jump();

  // For Activities. It takes the current row of that schedule, or with null of its entry's.
  void start(NpcId npc, std::shared_ptr<const world::Schedule> own = nullptr);
  void remove(NpcId npc);

  // The shared state is read first.
  void serialize_shared(StateStream& stream);
  void serialize(NpcId npc, StateStream& stream);
  // From a town with another calendar, it takes the row that is current here.
  void carry_traveller(NpcId npc, bool same_calendar, StateStream& stream);

 private:
  proto::Tick next_row_tick(NpcId npc) const;
  void set_alarm(NpcId npc);
  void take_turn(NpcId npc, std::int64_t turn, std::vector<Change>& changes);
  std::int64_t current_turn(NpcId npc) const;
  void judge_departures(std::vector<Change>& changes);
  bool serialize_turn(NpcId npc, StateStream& stream);
  void check_turn(NpcId npc, const StateStream& stream) const;
  void serialize_own_schedule(NpcId npc, StateStream& stream);

  const Town& town_;
  const Seats& seats_;
  std::vector<std::int64_t> turns_;
  // Empty until somebody is given one.
  std::vector<std::shared_ptr<const world::Schedule>> own_schedules_;
  Alarms alarms_;
  std::vector<NpcId> woken_;
  // Those who must work out whether it is time to set out, each with the turn that it is in.
  std::deque<std::pair<NpcId, std::int64_t>> undecided_;
  nav::Router::Scratch scratch_;
  nav::Route route_;
};

}  // namespace townsfolk::sim
