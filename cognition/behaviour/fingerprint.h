#pragma once

#include <cstdint>

#include "cognition/behaviour/program.h"

namespace townsfolk::behaviour {

// Of what a tree does and how its bytes are laid out, but not of where it was written.
std::uint64_t fingerprint(const Program& program, TreeId tree);
// Of every tree, and of the numbering of texts, animations and attributes.
std::uint64_t fingerprint(const Program& program);

}  // namespace townsfolk::behaviour
