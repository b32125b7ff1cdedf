#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "server/sim/modules/minds/lessons.h"
#include "server/sim/modules/minds/news.h"
#include "server/sim/modules/minds/perception.h"

namespace townsfolk::sim {

// One occurrence of one of the world's stimuli.
struct Stimulus {
  world::StimulusId kind = 0;
  glm::vec3 position{};
  // Who does it. It may be nobody.
  memory::Subject actor;
  // To whom it is done. It may be nobody.
  memory::Subject target;
  // It scales the emotions, and is below 1 where the stimulus is another NPC's fear.
  float share = 1;
  // The town's age when it began. Stimuli sets it.
  float happened_s = 0;
};

// What an NPC feels, remembers and does when it perceives a stimulus.
class Responses {
 public:
  // How one NPC perceives a stimulus. One that lasts is perceived many times.
  struct Percept {
    Sensation sensation;
    bool is_first = false;
    bool is_first_sight = false;
  };

  Responses(const MindPool& pool, const Memories& memories, const Acquaintances& acquaintances,
            const News& news, Moods& moods, Avoidance& avoidance, Errands& errands,
            Lessons& lessons, BehaviourTrees& trees);

  void perceive(Mind& mind, const Stimulus& stimulus, const Percept& percept);
  // The NPC notices a player whom it avoids.
  void meet_foe(Mind& mind, const proto::PlaceAvatar& player, float distance_m);

  std::uint64_t perceived_count() const { return perceived_; }

 private:
  bool is_panic(const Stimulus& stimulus) const {
    return stimulus.kind == pool_.rules.built_in.panic;
  }
  emotion::Situation situation_for(const Mind& mind, const Stimulus& stimulus) const;
  void note(const Mind& mind, const Stimulus& stimulus, Sensation sensation) const;
  void notice(Mind& mind, const Stimulus& stimulus, Sensation sensation);
  void judge_actor(Mind& mind, const Stimulus& stimulus) const;
  void remember(Mind& mind, const Stimulus& stimulus, const Percept& percept,
                const Moods::Appraisal& appraisal);

  const MindPool& pool_;
  const Memories& memories_;
  const Acquaintances& acquaintances_;
  const News& news_;
  Moods& moods_;
  Avoidance& avoidance_;
  Errands& errands_;
  Lessons& lessons_;
  BehaviourTrees& trees_;
  // By stimulus: the event of that name, if any tree listens for it.
  std::vector<std::optional<behaviour::Symbol>> events_;
  std::uint64_t perceived_ = 0;
};

}  // namespace townsfolk::sim
