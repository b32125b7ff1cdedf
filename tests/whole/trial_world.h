#pragma once

#include <string>

namespace townsfolk::whole {

inline constexpr int kStalls = 2;
inline constexpr unsigned kEditions = 16;

// A small town with more merchants than stalls, and more onlookers than slots. Each bit of the
// edition changes something: the ground, the places, the people, and the pond.
std::string trial_world(unsigned edition);

}  // namespace townsfolk::whole
