#pragma once

#include <cstdint>
#include <vector>

#include "server/sim/entity/chunks.h"
#include "server/sim/modules/minds/responses.h"

namespace townsfolk::saved {
class Stimuli;
}

namespace townsfolk::sim {

inline constexpr std::size_t kLiveStimuliMax = 4096;

// Keeps the stimuli that are going on, and brings each to the NPCs who can see or hear it.
class Stimuli {
 public:
  Stimuli(MindPool& pool, const Perception& perception, Responses& responses);

  // NPCs perceive it at the next advance(). It gives false, and counts that, if too many stimuli
  // are going on.
  bool emit(const Stimulus& stimulus);
  // Starts the stimuli of `happens` that come after that moment, and skips the earlier ones.
  void schedule_after(schedule::Moment moment);
  void advance();

  std::uint64_t emitted_count() const { return emitted_; }
  std::uint64_t dropped_count() const { return dropped_; }

 private:
  struct Live : Stimulus {
    // When it is next sensed.
    proto::Tick next_tick = 0;
    proto::Tick last_tick = 0;
    // The ids of those who have perceived it, in order.
    std::vector<proto::NpcId> perceivers;
    // The ids of those who have seen it, in order.
    std::vector<proto::NpcId> witnesses;
  };
  // One NPC senses the stimulus with this index.
  struct Contact {
    std::uint32_t live;
    Slot npc;
    Sensation sensation;
  };

  // It does what emit() does, but tells no other district.
  bool begin(const Stimulus& stimulus);
  void on_remote_event(const RemoteEvent& event);
  void begin_scheduled();
  // Gives kNoSlot unless it is an NPC with a mind.
  Slot slot_of_mind(memory::Subject who) const;
  void find_perceivers(std::uint32_t index, Perception::Candidates& candidates,
                       std::vector<Contact>& contacts) const;
  void deliver(const Contact& contact);

  void save(saved::Stimuli& out, SnapshotWriter& writer) const;
  void load(const saved::Stimuli& in, const SnapshotReader& reader);
  void serialize_exact(StateStream& stream);

  MindPool& pool_;
  Town& town_;
  const Perception& perception_;
  Responses& responses_;
  std::vector<Live> live_;
  // By occasion: the turn of its timetable that comes next.
  std::vector<std::int64_t> next_turns_;
  // No occasion comes before this.
  schedule::Moment next_occasion_;
  std::vector<std::uint32_t> due_;
  Chunks<Contact> contacts_;
  std::uint64_t emitted_ = 0;
  std::uint64_t dropped_ = 0;
};

}  // namespace townsfolk::sim
