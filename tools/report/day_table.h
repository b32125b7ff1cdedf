#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "server/sim/simulation.h"

namespace townsfolk::report {

// Adds up how each role spent its time, who was late, and whose trees failed.
class DayTable {
 public:
  struct RoleDay {
    std::string role;
    std::uint32_t npcs = 0;
    // Shares of the role's time, which add up to 1.
    std::map<std::string, double> activities;
    std::map<std::string, double> failed;  // By the template that a fault aborted.
    double on_the_way = 0;
    double waiting = 0;
    double absent = 0;
  };
  // The schedule rows of one role and one activity for which NPCs were late or absent.
  struct Lateness {
    std::string role;
    std::string activity;
    std::uint64_t late = 0;    // Arrivals after `arrive_by`.
    std::uint64_t missed = 0;  // Rows that ended before the NPC got there.
    std::int32_t worst_late_s = 0;
    std::set<world::NpcId> first_npcs;
  };
  // One fault at one node, in one role or species.
  struct Failure {
    std::string role;
    std::string message;  // "file:line: cause; remedy".
    std::uint64_t count = 0;
    std::set<world::NpcId> first_npcs;
  };

  explicit DayTable(const world::World& world);

  // Call at the start, and after each tick.
  void add(const sim::Simulation& town);
  // Call it after add(). The NPC's time from this tick on is not counted.
  void note_removal(proto::NpcId npc);

  std::vector<RoleDay> roles() const;
  std::vector<Lateness> lateness() const;
  std::vector<Failure> failures() const;
  std::string text() const;
  // Empty if no tree failed.
  std::string failures_text() const;

 private:
  // A TreeId, `on_the_way_`, `waiting_`, `absent_`, `removed_`, or `first_failed_` plus a TreeId.
  using Occupation = std::uint32_t;

  void change(world::NpcId npc, Occupation occupation);
  void note_lateness(const sim::TraceEvent& traced);
  void note_failure(proto::NpcId npc, proto::NameId role, const std::string& message);
  void follow_absences(const sim::Simulation& town);
  void follow_failures(const sim::Simulation& town);

  const world::World& world_;
  Occupation on_the_way_;
  Occupation waiting_;
  Occupation absent_;
  Occupation removed_;
  Occupation first_failed_;
  proto::Tick now_ = 0;
  std::vector<Occupation> occupations_;
  std::vector<proto::Tick> since_;
  std::vector<std::vector<std::int64_t>> finished_ticks_;  // By role, then occupation.
  std::map<std::pair<proto::NameId, behaviour::TreeId>, Lateness> lateness_;
  std::map<std::pair<proto::NameId, std::string>, Failure> failures_;
  std::set<world::NpcId> failed_npcs_;
};

}  // namespace townsfolk::report
