#pragma once

#include "server/sim/modules/minds/avoidance.h"
#include "server/sim/modules/minds/moods.h"

namespace townsfolk::v1 {
class MindView;
}

namespace townsfolk::sim {

// Adds what is in an NPC's mind to `explain`.
class MindInspector {
 public:
  MindInspector(const MindPool& pool, const Memories& memories, const Moods& moods,
                const Avoidance& avoidance);

 private:
  void explain(const Mind& mind, v1::MindView& view) const;
  void describe_moods(const Mind& mind, v1::MindView& view) const;
  void describe_memories(const Mind& mind, v1::MindView& view) const;
  void describe_cell(const Mind& mind, const memory::MemoryCell& cell, v1::MindView& view) const;
  std::string memory_in_words(const Mind& mind, const memory::MemoryCell& cell) const;

  const MindPool& pool_;
  const Town& town_;
  const Memories& memories_;
  const Moods& moods_;
  const Avoidance& avoidance_;
};

}  // namespace townsfolk::sim
