#pragma once

#include <string_view>

#include "server/sim/modules/minds/memories.h"

namespace townsfolk::sim {

// What NPCs remember of other NPCs and of players, and how they regard them. Each function changes
// only the mind that it is given, so they may run in parallel.
class Acquaintances {
 public:
  Acquaintances(MindPool& pool, const Memories& memories) : pool_(pool), memories_(memories) {}

  void perceive(Mind& mind, memory::Subject who, bool attended) const;
  // The NPC has dealings with that person, which puts the person into long-term memory at once.
  void deal_with(Mind& mind, memory::Subject who) const;
  // A greeting alone leaves a weaker memory.
  void greet(Mind& mind, memory::Subject who) const;
  // Makes a memory of that strength, unless the NPC has one of that person.
  void introduce(Mind& mind, memory::Subject who, float strength) const;
  // Makes the NPC familiar with a member of its party and fond of it, unless it knows it already.
  void know_well(Mind& mind, memory::Subject who) const;
  void change_regard(Mind& mind, memory::Subject who, float by) const;
  // Keeps what the person said or gave. Empty words change nothing.
  void keep_words(Mind& mind, memory::Subject who, std::string_view words) const;

  // It is 0 until the NPC has recalled the person, so nobody is familiar at a first meeting.
  float familiarity(const Mind& mind, memory::Subject who) const;
  float regard(const Mind& mind, memory::Subject who) const;
  bool avoids(const Mind& mind, memory::Subject who) const {
    return pool_.summary(mind.npc).may_have_foe &&
           regard(mind, who) < pool_.rules.memory.avoid_below;
  }

 private:
  void update_long_term(Mind& mind, memory::Subject who, Memories::Activation activation) const;

  MindPool& pool_;
  const Memories& memories_;
};

// How much a deed changes the regard for its doer, in an NPC who sees it or to whom it is done.
float regard_for_deed(const world::StimulusRule& deed, bool is_target);

}  // namespace townsfolk::sim
