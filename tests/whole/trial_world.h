#pragma once

#include <string>

namespace townsfolk::whole {

inline constexpr int kStalls = 2;
inline constexpr unsigned kWorldVersions = 256;
// This version has an entry for everyone whom the director can spawn.
inline constexpr unsigned kFullWorldVersion = 4 | 64;

// A small town with more merchants than stalls, and more onlookers than slots. Each bit of the
// version changes something: the ground, the places, the pond, and entries of people that are
// inserted, deleted, reordered or made smaller.
std::string trial_world(unsigned version);

}  // namespace townsfolk::whole
