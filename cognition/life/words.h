#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cognition/behaviour/vocabulary.h"

namespace townsfolk::life {

// The words of a creature's trees, in the order of creature_words().
enum class Verb : std::uint8_t {
  kSchool,
  kSeekFood,
  kEat,
  kEvade,
  kSeekMate,
  kMate,
  kSeekSite,
  kGiveBirth,
  kTravel,
  kAppetite,
  kLibido,
  kFear,
  kDevelopment,
};

// Declares those words.
std::vector<behaviour::WordInfo> creature_words();
// Gives nothing for a word that is not a creature's.
std::optional<Verb> verb_of(const behaviour::WordInfo& word);

}  // namespace townsfolk::life
