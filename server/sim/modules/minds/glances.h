#pragma once

#include <cstdint>
#include <vector>

#include "server/sim/entity/chunks.h"
#include "server/sim/modules/minds/conversations.h"
#include "server/sim/modules/minds/stimuli.h"

namespace townsfolk::sim {

// The only work that a mind does when nothing happens to it. Every few seconds an NPC glances: it
// looks about, forgets what has faded, and checks whether it wants anything. A share of the NPCs
// glance in each tick.
class Glances {
 public:
  Glances(MindPool& pool, const PerceptionIndex& perception_index,
          const Acquaintances& acquaintances, Moods& moods, Errands& errands,
          Conversations& conversations, Stimuli& stimuli)
      : pool_(pool),
        town_(pool.town),
        perception_index_(perception_index),
        acquaintances_(acquaintances),
        moods_(moods),
        errands_(errands),
        conversations_(conversations),
        stimuli_(stimuli) {}

  void advance();

 private:
  // Glances run in parallel, so what changes more than one mind is done afterwards, in order.
  struct Deferred {
    enum class Kind : std::uint8_t { kForgot, kShow, kPanic, kResume, kUrge, kTalk };
    Kind kind;
    std::uint32_t mind;
    // The motive of an urge, or the slot of the NPC to talk to.
    std::uint32_t other = 0;
    // What was forgotten.
    memory::Topic topic;
  };

  void glance(Mind& mind, std::vector<Deferred>& deferred);
  void fade(Mind& mind, std::vector<Deferred>& deferred);
  void sway(Mind& mind);
  // Gives one of the bystanders, or null.
  const Spot* nearest_seen(const Mind& mind) const;
  void apply(const Deferred& action);

  MindPool& pool_;
  Town& town_;
  const PerceptionIndex& perception_index_;
  const Acquaintances& acquaintances_;
  Moods& moods_;
  Errands& errands_;
  Conversations& conversations_;
  Stimuli& stimuli_;
  std::vector<std::uint32_t> due_;
  Chunks<Deferred> deferred_;
};

}  // namespace townsfolk::sim
