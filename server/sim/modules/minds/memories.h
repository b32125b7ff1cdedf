#pragma once

#include <span>

#include "server/sim/modules/minds/topics.h"

namespace townsfolk::sim {

// Stores and recalls memories of any topic, by the rules of the NPC's role and at the town's time.
// For an NPC without memory, the functions do nothing and find nothing. Each changes only the mind
// that it is given, so they may run in parallel.
class Memories {
 public:
  using Activation = memory::WorkingMemory::Activation;

  explicit Memories(const MindPool& pool)
      : pool_(pool), town_(pool.town), rules_(pool.rules.memory) {}

  // Gives null once the memory is due to be forgotten.
  const memory::MemoryCell* find(const Mind& mind, memory::Topic topic) const;
  // False once the memory is due to be forgotten.
  bool holds(const Mind& mind, const memory::MemoryCell& cell) const;
  float strength(const Mind& mind, const memory::MemoryCell& cell) const;
  bool is_in_short_term(const Mind& mind, memory::Topic topic) const;
  // How long a new memory of that kind and strength would last, if it were never recalled.
  float lifetime_s(const Mind& mind, memory::Kind kind, float strength) const;

  // Puts the topic into short-term memory.
  Activation activate(Mind& mind, memory::Topic topic) const { return activate(mind, topic, 1); }
  // Activates the topic as often as it takes to reach long-term memory.
  Activation rehearse(Mind& mind, memory::Topic topic) const {
    return activate(mind, topic, rules_.stages.activations);
  }
  // Finds the memory, and strengthens it if the topic has just entered short-term memory.
  const memory::MemoryCell* recall(Mind& mind, memory::Topic topic, Activation activation) const;
  // Makes a new long-term memory, which replaces any of that topic.
  const memory::MemoryCell* store(Mind& mind, memory::Topic topic,
                                  std::span<const std::byte> content, float first_strength) const;
  void rewrite(Mind& mind, const memory::MemoryCell& cell,
               std::span<const std::byte> content) const;
  void forget(Mind& mind, const memory::MemoryCell& cell) const;
  // Rehearses the topic, and stores or rewrites its memory. Gives true if the memory is new.
  bool memorize(Mind& mind, memory::Topic topic, std::span<const std::byte> content = {}) const;

 private:
  Activation activate(Mind& mind, memory::Topic topic, std::uint32_t times) const;
  float forgetting_rate_per_s(const Mind& mind, memory::Kind kind) const;
  void limit_acquaintances(Mind& mind) const;

  const MindPool& pool_;
  const Town& town_;
  const world::MemoryRules& rules_;
};

}  // namespace townsfolk::sim
