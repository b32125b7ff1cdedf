#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "cognition/behaviour/code.h"

namespace townsfolk::behaviour {

// A step that does the command straight on the bytes, where its types allow that. Its constants
// are appended to `constants`.
std::optional<Step> quick_step(const Command& command, std::vector<std::byte>& constants);

}  // namespace townsfolk::behaviour
