#pragma once

#include <cstddef>

#include "cognition/behaviour/program.h"

// Checks that bytes from outside, such as a save's, are safe to give to a Runner.
namespace townsfolk::behaviour {

// `state` has Program::state_bytes(tree) bytes.
bool is_sound_state(const Program& program, TreeId tree, const std::byte* state);
// The invocation's tree must exist.
bool is_sound(const Program& program, const Invocation& invocation);
bool are_sound_attributes(const Program& program, const std::byte* attributes);

}  // namespace townsfolk::behaviour
