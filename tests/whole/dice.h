#pragma once

#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <string>

#include "base/random.h"

namespace townsfolk::whole {

// The source of every random choice in a trial, so that the same seed repeats the trial.
class Dice : public Random {
 public:
  Dice(std::uint64_t seed, std::uint64_t actor) : Random(seed, actor, purpose("whole system")) {}

  bool one_in(std::uint32_t count) { return below(count) == 0; }
  template <typename Value>
  Value pick(std::initializer_list<Value> values) {
    return values.begin()[below(static_cast<std::uint32_t>(values.size()))];
  }
};

// Throws if the condition is false, which ends the trial.
inline void demand(bool holds, const std::string& otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

}  // namespace townsfolk::whole
