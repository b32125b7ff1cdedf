#pragma once

#include "server/sim/modules/creatures/bodies.h"

namespace townsfolk::sim::fauna {

// What a body feels of its neighbours.
struct Company {
  // Away from those within its spacing. One at half of that pushes by 1.5.
  glm::vec3 push{};
  // Their mean velocity, with a pull towards their middle. Its own velocity counts too.
  glm::vec3 follow_m_s{};
  // Each counts for less the further off it is, and itself for 1.
  float weight = 1;
};

// One neighbour to a vector lane. Sums are made in integers, so every width gives the same ones.
// The pull is `pull_m_s` for each spacing of distance.
Company feel_company(const Bodies& bodies, std::uint32_t index, float spacing_m, float pull_m_s);

}  // namespace townsfolk::sim::fauna
