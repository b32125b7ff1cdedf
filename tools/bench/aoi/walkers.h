#pragma once

#include <cstdint>
#include <vector>

#include "base/random.h"

namespace townsfolk::bench {

struct InterestWorkload {
  std::uint32_t entities = 100'000;
  // The first entities also observe.
  std::uint32_t observers = 1'000;
  float range_m = 50;
  // The share of the entities that stay in crowded squares, at 2 per m².
  float in_hot_spots = 0;
  float teleporting = 0;
  float moving = 1;
};

// Entities at 0.1 per m² that walk straight at 1.4 m/s and turn at walls. An id says nothing of
// where its entity is. Positions are multiples of 1/256 m, so every method sees the same views.
class Walkers {
 public:
  explicit Walkers(const InterestWorkload& given);

  void advance();

  const InterestWorkload workload;
  const float side_m;
  std::vector<float> x;
  std::vector<float> z;

 private:
  struct Walk {
    float step_x;
    float step_z;
    // The square that the entity stays in.
    float min_x;
    float min_z;
    float side_m;
  };

  void scatter(std::uint32_t entity);

  Random random_;
  std::vector<Walk> walks_;
};

}  // namespace townsfolk::bench
