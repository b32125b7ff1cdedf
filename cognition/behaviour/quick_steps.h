#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "cognition/behaviour/code.h"

namespace townsfolk::behaviour {

// Gives a step that carries out the command directly on the bytes, if the types allow that. The
// step's constants are appended to `constants`.
std::optional<Step> quick_step(const Command& command, std::vector<std::byte>& constants);

}  // namespace townsfolk::behaviour
