#pragma once

#include <cstdint>
#include <vector>

#include "server/sim/modules/minds/conversations.h"
#include "server/sim/modules/minds/glance_turns.h"
#include "server/sim/modules/minds/stimuli.h"

namespace townsfolk::sim {

// The only work that a mind does when nothing happens to it. At a glance an NPC looks about,
// forgets what has faded, and checks whether it wants anything.
//
// With a level of detail, a glance also works out which is the next one that will have an effect,
// and the NPC skips those in between. A wish to talk has the same chance at each glance, so the
// number of glances until the next wish can be drawn ahead.
class Glances {
 public:
  Glances(MindPool& pool, const Perception& perception, const Acquaintances& acquaintances,
          Moods& moods, Errands& errands, Conversations& conversations, Stimuli& stimuli)
      : pool_(pool),
        town_(pool.town),
        perception_(perception),
        acquaintances_(acquaintances),
        moods_(moods),
        errands_(errands),
        conversations_(conversations),
        stimuli_(stimuli) {}

  void advance();

  std::uint64_t taken_count() const { return taken_; }
  std::uint64_t postponed_count() const { return turns_.postponed_count(); }

 private:
  // Glances run in parallel, so what changes more than one mind is done afterwards, in order.
  struct Deferred {
    enum class Kind : std::uint8_t { kForgot, kShow, kPanic, kResume, kUrge, kTalk };
    Kind kind;
    Slot npc;
    // The motive of an urge, or the slot of the NPC to talk to.
    std::uint32_t other = 0;
    // What was forgotten.
    memory::Topic topic;
  };

  void glance(Mind& mind, std::vector<Deferred>& deferred);
  void fade(Mind& mind, std::vector<Deferred>& deferred);
  // Gives true if the NPC asks for an errand.
  bool seek_errand(const Mind& mind, std::vector<Deferred>& deferred) const;
  void look(Mind& mind, std::vector<Deferred>& deferred);
  void plan_next_glance(const Mind& mind);
  void apply(const Deferred& action);

  MindPool& pool_;
  Town& town_;
  const Perception& perception_;
  const Acquaintances& acquaintances_;
  Moods& moods_;
  Errands& errands_;
  Conversations& conversations_;
  Stimuli& stimuli_;
  GlanceTurns turns_{pool_};
  Chunks<Deferred> deferred_;
  std::size_t errands_left_ = 0;
  std::uint64_t taken_ = 0;
};

}  // namespace townsfolk::sim
