#pragma once

#include <array>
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

// Instant and short-term memory, which have a few timed slots each. A topic is lost unless it is
// perceived or activated again within its slot's time. Times are the low bits of the tick count.
class WorkingMemory {
 public:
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
    bool used = false;

    Topic topic() const { return {{subject_sort, subject_id}, kind}; }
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
  // Call it before the tick count can wrap, and before reading the slots.
  void drop_expired(std::uint32_t tick, const StageRules& rules);

  // Gives the slots of instant memory and then those of short-term memory. Some are unused.
  std::span<Item> all_slots() { return slots_; }
  std::span<const Item> all_slots() const { return slots_; }
  std::span<const Item> slots(Stage stage) const {
    return stage == Stage::kInstant ? all_slots().first(kInstantSlots)
                                    : all_slots().last(kShortSlots);
  }
  static bool is_held(const Item& slot, Stage stage, std::uint32_t tick, const StageRules& rules) {
    return slot.used && tick - slot.last_tick <=
                            (stage == Stage::kInstant ? rules.instant_ticks : rules.short_ticks);
  }
  bool holds(Topic topic, Stage stage, std::uint32_t tick, const StageRules& rules) const;

 private:
  static constexpr std::size_t kInstantSlots = 4;
  static constexpr std::size_t kShortSlots = 7;

  std::span<Item> instant_slots() { return all_slots().first(kInstantSlots); }
  std::span<Item> short_slots() { return all_slots().last(kShortSlots); }

  std::array<Item, kInstantSlots + kShortSlots> slots_;
};

}  // namespace townsfolk::memory
