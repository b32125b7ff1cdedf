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

  // The batch's watched agents that a stripe sees, for each stripe that steers in this step.
  std::span<const SeenAgent> seen_by(int stripe) const {
    return {seen.data() + first_seen[stripe], seen.data() + first_seen[stripe + 1]};
  }

  std::size_t first_word = 0;
  std::vector<SeenAgent> seen;
  // By stripe: its first entry in `seen`.
  std::vector<std::uint16_t> first_seen;
};

// Updates the agents of the batch that are due in this step.
void move_batch(Agents& agents, const Batch& batch);

// Fills the batch's seen_by(), and lists those that will steer as changed.
void sort_into_stripes(Agents& agents, const Stripes& stripes, Batch& batch);

}  // namespace townsfolk::nav
