#pragma once

#include <array>
#include <cstdint>

#include "server/nav/crowd/neighbours.h"

namespace townsfolk::nav {

// An agent looks at a disc, half a cell in radius, whose centre is this far ahead of it.
inline constexpr float kLookAheadM = 1.1F;
// Bodies of the usual radius that are nearer than this could touch within a steering cycle.
inline constexpr float kCloseM = 1.05F;

struct SurveyQuery {
  std::uint32_t slot = 0;
  // A unit vector, or zero to look all round.
  glm::vec2 direction{};
  float speed_m_s = 0;
  // Collisions later than this are ignored.
  float horizon_s = 0;
};

struct Survey {
  // People per square metre ahead.
  float density = 0;
  // The part of `density` that is coming the other way.
  float oncoming = 0;
  // The change of velocity that avoids the bodies on a collision course. Zero if there are none.
  glm::vec2 sidestep{};
  std::uint32_t close_count = 0;
  std::array<std::uint32_t, 24> close_slots;
};

// Examines the agent's neighbours, one in each vector lane. Sums are in integers, so every vector
// width gives the same result.
void take_survey(const Neighbours& neighbours, const SurveyQuery& query, Survey& survey);

}  // namespace townsfolk::nav
