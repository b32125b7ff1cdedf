#pragma once

#include <cstdint>

#include "base/random.h"

namespace townsfolk::bench {

inline constexpr std::uint32_t kWorkers = 100'000;

// Fifteen nodes: a worker who rests when tired and eats when hungry. virtual_tree.cpp builds the
// same tree by hand.
inline constexpr const char* kWorkerWorld = R"(
attributes: {energy: {type: int}, hunger: 0}
templates:
  work:
    loop:
      selector:
        - - if: $energy < 20
          - play: sit
          - wait: 1s
          - set: $energy = 100
        - - if: $hunger > 70
          - play: eat
          - set: $hunger = 0
        - - set: $energy = $energy - 1
          - set: $hunger = $hunger + 1.5
          - play: work
)";

struct Worker {
  int energy = 0;
  double hunger = 0;
  std::uint32_t animation = 0;
};

// Each starts at its own point in the cycle, so that neighbours take different branches.
inline Worker first_state(std::uint32_t npc) {
  Random random(1, npc, purpose("worker"));
  return {static_cast<int>(random.below(101)), static_cast<double>(random.below(71))};
}

}  // namespace townsfolk::bench
