#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <span>

#include "cognition/memory/topic.h"

namespace townsfolk::memory {

struct StageRules {
  // Tₐ: how long a topic must be attended to before it enters short-term memory.
  std::uint32_t attention_ticks = 20;
  // Nₖ: how often a topic must be activated before it goes on to long-term memory.
  std::uint32_t activations = 3;
  std::uint32_t instant_ticks = 40;
  std::uint32_t short_ticks = 600;
  // Continued attention adds one activation this often.
  std::uint32_t rehearsal_ticks = 100;
};

// Instant and short-term memory, which hold a few topics each. A topic is lost unless it is
// perceived or activated again within its stage's time. Times are the low bits of the tick count.
class WorkingMemory {
 public:
  static constexpr std::size_t kInstantItemsMax = 4;
  static constexpr std::size_t kShortItemsMax = 7;

  struct Item {
    std::uint32_t subject_id = 0;
    // When attention began, or when the topic was last activated.
    std::uint32_t since_tick = 0;
    // When the topic was last perceived or activated.
    std::uint32_t last_tick = 0;
    std::uint8_t subject_sort = 0;
    Kind kind = Kind::kEntity;
    // In short-term memory, the activations. In instant memory, 1 while it is attended to.
    std::uint8_t count = 0;
    Stage stage = Stage::kInstant;

    Topic topic() const { return {{subject_sort, subject_id}, kind}; }
    bool is_held(std::uint32_t tick, const StageRules& rules) const {
      return tick - last_tick <=
             (stage == Stage::kInstant ? rules.instant_ticks : rules.short_ticks);
    }
  };

  // The result of perceiving or activating a topic.
  struct Activation {
    // The topic has just come into short-term memory. That recalls a long-term memory of it.
    bool entered = false;
    // The topic has been activated often enough to go on to long-term memory.
    bool rehearsed = false;
  };

  Activation perceive(Topic topic, bool attended, std::uint32_t tick, const StageRules& rules);
  // Puts the topic straight into short-term memory, as a deed or a shock does.
  Activation activate(Topic topic, std::uint32_t times, std::uint32_t tick,
                      const StageRules& rules);
  // Call it before the tick count can wrap.
  void drop_expired(std::uint32_t tick, const StageRules& rules);
  // If its stage is full, the item replaces the least activated one that is longest idle.
  Item& add(const Item& item);

  // Some may have expired.
  std::span<const Item> items() const { return items_; }
  bool holds(Topic topic, Stage stage, std::uint32_t tick, const StageRules& rules) const;

 private:
  Item* find(Topic topic, Stage stage);

  // Most NPCs of a large town have one or two things in mind.
  absl::InlinedVector<Item, 2> items_;
};

}  // namespace townsfolk::memory
