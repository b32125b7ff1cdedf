#pragma once

#include <cstdint>

#include "cognition/behaviour/program.h"

namespace townsfolk::behaviour {

// A hash of what a tree does and of how its bytes are laid out. Files and lines do not count.
std::uint64_t fingerprint(const Program& program, TreeId tree);
// A hash of every tree, and of the numbering of texts, animations and attributes.
std::uint64_t fingerprint(const Program& program);

}  // namespace townsfolk::behaviour
