#pragma once

#include <cmath>
#include <cstdint>
#include <glm/vec3.hpp>

#include "server/nav/level/level.h"

// Bounds on what is read from a save: far beyond any real value, and far short of an overflow. A
// NaN is within none of them.
namespace townsfolk::sim::fauna {

inline bool is_sound(glm::vec3 vector, float most) {
  return std::abs(vector.x) <= most && std::abs(vector.y) <= most && std::abs(vector.z) <= most;
}
inline bool is_sound_point(glm::vec3 point) {
  return is_sound(point, 1.25F * nav::kLevelExtentMaxM);
}
inline bool is_sound_velocity(glm::vec3 velocity_m_s) { return is_sound(velocity_m_s, 2000); }
inline bool is_sound_time(double seconds) { return std::abs(seconds) <= 1e15; }
inline bool is_sound_amount(double amount) { return amount >= 0 && amount <= 1e24; }
inline bool is_sound_share(float share) { return share >= -0.01F && share <= 1.01F; }

}  // namespace townsfolk::sim::fauna
