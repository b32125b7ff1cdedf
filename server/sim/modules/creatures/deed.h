#pragma once

#include <string>

#include "server/sim/modules/creatures/creature.h"

namespace townsfolk::sim::fauna {

// What a thought asked for. Creatures think in parallel, so these wait to be done in a fixed order.
struct Deed {
  enum class Kind : std::uint8_t {
    kDieOfAge,
    kStarve,
    kGraze,
    kStrike,
    kMate,
    kGiveBirth,
    kTurn,  // Its behaviour has changed.
    kShow,  // So has its animation.
    kSay,
    kCue,
    kLog,
    kFault,
    kCause,    // The stimulus that `text` names.
    kIgnored,  // The word that `text` names needs a mind.
  };

  Kind kind = Kind::kShow;
  Acquaintance who;
  std::string text;
};

}  // namespace townsfolk::sim::fauna
