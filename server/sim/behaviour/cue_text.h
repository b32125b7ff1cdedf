#pragma once

#include <span>
#include <string>

#include "cognition/behaviour/program.h"

namespace townsfolk::sim {

// The cue's name and then, if it has arguments, a space and those as a JSON array.
std::string cue_text(const behaviour::Program& program, behaviour::Symbol cue,
                     std::span<const behaviour::Value> arguments);

}  // namespace townsfolk::sim
