#pragma once

#include "server/sim/modules/creatures/bodies.h"

namespace townsfolk::sim::creatures {

// The forces that a body's neighbours put on it.
struct Flocking {
  // The push away from neighbours within its spacing. One at half of the spacing pushes by 1.5.
  glm::vec3 push{};
  // The mean velocity of the body and its neighbours, plus a pull towards their middle.
  glm::vec3 follow_m_s{};
  // The sum of the weights. The body itself weighs 1, and a neighbour less the further off it is.
  float weight = 1;
};

// Each SIMD lane takes one neighbour. The sums are integers, so every vector width gives the same
// result. The pull is `pull_m_s` for each spacing of distance.
Flocking sum_flocking(const Bodies& bodies, std::uint32_t index, float spacing_m, float pull_m_s);

}  // namespace townsfolk::sim::creatures
