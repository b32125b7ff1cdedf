#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "base/state_stream.h"
#include "cognition/memory/topic.h"

namespace townsfolk::memory {

struct StageRules {
  std::uint32_t attention_ticks = 20;  // Tₐ
  std::uint32_t activations = 3;       // Nₖ
  std::uint32_t instant_ticks = 40;
  std::uint32_t short_ticks = 600;
  // Attention that goes on is one more activation this often.
  std::uint32_t rehearsal_ticks = 100;
};

// Instant and short-term memory: a few timed slots each. A cell that is not tagged again within
// its slot's time is gone. Times are the low bits of the tick count.
class WorkingMemory {
 public:
  struct Slot {
    std::uint32_t subject_id = 0;
    // When attention began, or the last activation; and when it was last perceived or active.
    std::uint32_t since_tick = 0;
    std::uint32_t last_tick = 0;
    std::uint8_t subject_sort = 0;
    Kind kind = Kind::kEntity;
    // In short-term memory, the activations. In instant memory, 1 while it is attended to.
    std::uint8_t count = 0;
    bool used = false;

    Topic topic() const { return {{subject_sort, subject_id}, kind}; }
  };

  // What came of perceiving or activating something.
  struct Step {
    // It has just come into short-term memory, which recalls it if it is in long-term memory.
    bool entered = false;
    // It has been activated often enough to go on to long-term memory.
    bool ripe = false;
  };

  Step perceive(Topic topic, bool attended, std::uint32_t tick, const StageRules& rules);
  // Puts it straight into short-term memory, as a deed or a shock does.
  Step activate(Topic topic, std::uint32_t times, std::uint32_t tick, const StageRules& rules);
  // Call it before the tick count can wrap, and before reading the slots.
  void drop_expired(std::uint32_t tick, const StageRules& rules);

  // Some are unused.
  std::span<const Slot> slots(Stage stage) const {
    return stage == Stage::kInstant ? std::span<const Slot>(instant_)
                                    : std::span<const Slot>(short_);
  }
  static bool is_held(const Slot& slot, Stage stage, std::uint32_t tick, const StageRules& rules) {
    return slot.used && tick - slot.last_tick <=
                            (stage == Stage::kInstant ? rules.instant_ticks : rules.short_ticks);
  }
  bool holds(Topic topic, Stage stage, std::uint32_t tick, const StageRules& rules) const;

  // Gives each slot the topic that `rename` makes of its own, and empties it if there is none.
  template <typename Rename>
  void rename_topics(const Rename& rename) {
    for (const std::span<Slot> stage : {std::span<Slot>(instant_), std::span<Slot>(short_)}) {
      for (Slot& slot : stage) {
        const std::optional<Topic> topic = slot.used ? rename(slot.topic()) : std::nullopt;
        slot.subject_id = topic ? topic->subject.id : 0;
        if (!topic) slot = {};
      }
    }
  }

  void serialize(StateStream& state);

 private:
  std::array<Slot, 4> instant_;
  std::array<Slot, 7> short_;
};

}  // namespace townsfolk::memory
