#pragma once

#include <functional>
#include <set>
#include <string>

#include "cognition/behaviour/runner.h"
#include "server/sim/spatial/spatial_index.h"
#include "server/sim/values/attributes.h"
#include "server/sim/values/town_host.h"
#include "server/sim/values/word_handlers.h"

namespace townsfolk::sim {

// Evaluates the world's conditions. Only the main thread may call it, and not while trees tick.
class Conditions final : private TownHost {
 public:
  // `warn`, if set, hears of the first fault in each condition.
  Conditions(Town& town, SpatialIndex& spatial, const WordHandlers& words, Attributes& attributes,
             std::function<void(const std::string&)> warn);

  // The time, the date and the random numbers are those of `at`, and all else is as it is now.
  // After a fault, such as a division by zero, it gives false. `npc` may be kNoSlot if the
  // condition reads nothing of an NPC.
  // Each `use` of one condition at one time has random numbers of its own.
  bool holds(behaviour::ConditionId id, Slot npc, schedule::Moment at, std::uint64_t use = 0) {
    return id == behaviour::kNoCondition || evaluate(id, npc, at, use);
  }

  // Gives a number that changes when the value of the part does. A number that follows the clock
  // counts as changed once in a game minute.
  std::uint64_t digest(const behaviour::Condition::TownPart& part);

 private:
  bool evaluate(behaviour::ConditionId id, Slot npc, schedule::Moment at, std::uint64_t use);
  void report_fault(behaviour::ConditionId id, Slot npc, behaviour::Fault fault);

  schedule::Moment moment() const override { return at_; }
  schedule::Date date_then() const override { return town_.date.at(at_); }
  std::uint64_t id_of(std::uint64_t npc) const override { return town_.roster.id_of(Slot(npc)); }
  int count_near(behaviour::Company company, float radius_m) override;
  behaviour::Value use(const behaviour::WordInfo& word,
                       std::span<const behaviour::Value> arguments) override {
    return words_.answer(npc_, word, arguments);
  }

  SpatialIndex& spatial_;
  const WordHandlers& words_;
  Attributes& attributes_;
  std::function<void(const std::string&)> warn_;
  behaviour::Runner runner_;
  // What is being asked about.
  Slot npc_;
  schedule::Moment at_;
  std::vector<Spot> near_;
  std::set<behaviour::ConditionId> warned_of_;
  std::uint64_t fault_count_ = 0;
};

// How many players, or other NPCs out of doors, are that near the NPC. `near` is working memory.
int count_company(const Town& town, SpatialIndex& spatial, Slot npc, behaviour::Company company,
                  float radius_m, std::vector<Spot>& near);

}  // namespace townsfolk::sim
