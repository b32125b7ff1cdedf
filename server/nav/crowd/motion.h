#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "server/nav/crowd/agents.h"
#include "server/nav/crowd/stripes.h"

namespace townsfolk::nav {

// A run of consecutive agents, which one task moves.
struct Batch {
  static constexpr std::size_t kWords = 64;

  std::size_t end_word(const Agents& agents) const {
    return std::min(first_word + kWords, agents.present.word_count());
  }

  std::size_t first_word = 0;
  // For each stripe that steers in this step, the watched agents that it sees.
  std::vector<std::vector<SeenAgent>> seen_by;
};

// Updates the agents of the batch that are due in this step.
void move_batch(Agents& agents, const Batch& batch);

// Adds the batch's watched agents to `seen_by`, and lists those that will steer as changed.
void sort_into_stripes(Agents& agents, const Stripes& stripes, Batch& batch);

}  // namespace townsfolk::nav
