#pragma once

#include <stdexcept>
#include <string>

namespace townsfolk {

// Asserts one of the program's own invariants, in every build. Bad input gets an error instead.
inline void check(bool holds, const char* invariant) {
  if (!holds) [[unlikely]] {
    throw std::logic_error(std::string("a bug in Townsfolk broke this invariant: ") + invariant);
  }
}

}  // namespace townsfolk
