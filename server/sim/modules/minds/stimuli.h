#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "server/sim/entity/chunks.h"
#include "server/sim/modules/minds/aversions.h"
#include "server/sim/modules/minds/errands.h"
#include "server/sim/modules/minds/perception_index.h"

namespace townsfolk::sim {

inline constexpr std::size_t kLiveStimuliMax = 4096;

// One occurrence of one of the world's stimuli.
struct Stimulus {
  world::StimulusId kind = 0;
  glm::vec3 position{};
  // Who does it, and to whom. Either may be nobody.
  memory::Subject actor;
  memory::Subject target;
  // Below 1 where it is another's fear.
  float share = 1;
};

// Brings what happens to those who can see or hear it, who then feel, remember and act.
class Stimuli {
 public:
  Stimuli(const Services& services, MindPool& pool, const PerceptionIndex& perception_index,
          const Memories& memories, Moods& moods, Errands& errands, Aversions& aversions);

  // It is perceived at the next advance(). False, and counted, if too many are going on.
  bool emit(const Stimulus& stimulus);
  // One that another district emitted.
  void hear(const RemoteEvent& remote_event);
  // From now on, those that the calendar brings are counted from its present moment.
  void follow_calendar();
  void advance();
  // It sees, at that distance, a player whom it has reason to avoid.
  void meet_foe(Mind& mind, glm::vec3 position, float distance_m);
  void learn(Mind& mind, world::LessonId lesson);

  std::uint64_t emitted_count() const { return emitted_; }
  std::uint64_t dropped_count() const { return dropped_; }
  std::uint64_t perceived_count() const { return perceived_; }
  // After a reload: what was going on goes on, if its stimulus still has its name.
  void inherit(const Stimuli& previous);
  void serialize_shared(StateStream& state);

 private:
  struct Live : Stimulus {
    proto::Tick next_tick = 0;
    proto::Tick last_tick = 0;
    float happened_s = 0;
    // The ids, in order, of those who have perceived it, and of those who have seen it.
    std::vector<proto::NpcId> perceivers;
    std::vector<proto::NpcId> witnesses;

    void serialize(StateStream& state) {
      state.fields(kind, position, actor.sort, actor.id, target.sort, target.id, share, next_tick,
                   last_tick, happened_s, perceivers, witnesses);
    }
  };
  struct Percept {
    std::uint32_t live;
    std::uint32_t mind;
    Sensation sensation;
  };

  // As emit(), but no other district is told.
  bool begin(const Stimulus& stimulus);
  void bring_occasions();
  void find_perceivers(std::uint32_t index, PerceptionIndex::Candidates& candidates,
                       std::vector<Percept>& percepts) const;
  const Mind* mind_of(memory::Subject who) const;
  emotion::Situation situation_for(const Mind& mind, const Live& live) const;
  void impress(Mind& mind, Live& live, Sensation sensation);
  void take_note(Mind& mind, const Live& live, Sensation sensation);
  void apply_lessons(Mind& mind, world::StimulusId stimulus);

  const Services& services_;
  MindPool& pool_;
  const PerceptionIndex& perception_index_;
  const Memories& memories_;
  Moods& moods_;
  Errands& errands_;
  Aversions& aversions_;
  std::vector<std::optional<behaviour::Symbol>> events_;  // By stimulus.
  std::vector<Live> live_;
  // By occasion: the turn that comes next. And when the first of them does.
  std::vector<std::int64_t> next_turns_;
  schedule::Moment next_occasion_;
  std::vector<std::uint32_t> due_;
  Chunks<Percept> percepts_;
  std::uint64_t emitted_ = 0;
  std::uint64_t dropped_ = 0;
  std::uint64_t perceived_ = 0;
};

}  // namespace townsfolk::sim
