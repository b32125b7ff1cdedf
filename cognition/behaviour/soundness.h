#pragma once

#include <cstddef>

#include "cognition/behaviour/program.h"

// Whether bytes from outside, such as a save's, are safe for a Runner to be given.
namespace townsfolk::behaviour {

// Of Program::state_bytes(tree) bytes.
bool is_sound_state(const Program& program, TreeId tree, const std::byte* state);
// Its tree must exist.
bool is_sound(const Program& program, const Invocation& invocation);
bool are_sound_attributes(const Program& program, const std::byte* attributes);

}  // namespace townsfolk::behaviour
