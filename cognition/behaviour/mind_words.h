#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cognition/behaviour/vocabulary.h"

namespace townsfolk::behaviour {

// The words by which a tree reaches its NPC's senses, motives, emotions and memory.
enum class MindWord : std::uint8_t {
  kTrait,
  kMotive,
  kMotivated,
  kFeeling,
  kNoticed,
  kRemembers,
  kFamiliarity,
  kRegard,
  kExpress,
  kCause,
  kTreat,
  kSatisfy,
  kLearn,
  kErrand,
  kRunAway,
};

// In the order of MindWord.
std::vector<WordInfo> mind_words();
std::optional<MindWord> as_mind_word(const WordInfo& word);

}  // namespace townsfolk::behaviour
