#pragma once

#include "server/sim/module/module.h"
#include "server/sim/modules/social/tasks.h"

namespace townsfolk::sim {

// Walks an NPC up to a person, or keeps it near one.
class Follows {
 public:
  struct Follow {
    Person who;
    float within_m = 0;
    // The least that it walks at, times its own speed.
    float pace = 1;
    std::optional<proto::Tick> end_tick;
    bool ends_on_arrival = false;
    bool found_no_way = false;
  };

  explicit Follows(const Services& services);

  // For the top activity, whose tree then waits.
  void start(Slot npc, const Follow& follow) { tasks_.add(tasks_.top(npc), follow); }
  void stop(Slot npc) { tasks_.erase(tasks_.top(npc)); }
  bool leads(Slot npc) const { return tasks_.find_top(npc) != nullptr; }
  bool has(Holder holder) const { return tasks_.find(holder) != nullptr; }
  bool takes_arrival(Slot npc, bool reached);
  bool settle();

  // The top activity's follow has ended, with success or not. It may start activities.
  std::function<void(Slot, bool)> on_ended;

 private:
  void review(Holder holder, Follow& follow);
  void walk_after(Slot npc, const Follow& follow, const Transform& other, float gap_m);
  void end(Holder holder, bool succeeded);

  Town& town_;
  const Activities& activities_;
  Tasks<Follow> tasks_;
};

}  // namespace townsfolk::sim
