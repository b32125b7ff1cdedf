#pragma once

#include <cstdint>
#include <vector>

#include "cognition/memory/long_term_memory.h"

namespace townsfolk::memory {

// Retrieval as the model has it: breadth first through the forest, with no index. The town never
// uses it. It is what the indexes are tested and timed against.
class ForestSearch {
 public:
  explicit ForestSearch(const LongTermMemory& memory) : memory_(memory) {}

  // Starts at the tree nearest the cell's time of creation, and works outwards.
  const Cell* find_id(std::uint32_t id, float created_s);
  // With no time to go by, these start at the newest tree.
  const Cell* find(Topic topic);
  std::vector<const Cell*> all_about(Subject subject);
  std::vector<const Cell*> all_of(Kind kind);

 private:
  template <typename Test>
  const Cell* search(const Forest::Tree& tree, const Test& test);
  template <typename Test>
  std::vector<const Cell*> gather(const Test& test);

  const LongTermMemory& memory_;
  std::vector<Forest::Node> queue_;
};

}  // namespace townsfolk::memory
