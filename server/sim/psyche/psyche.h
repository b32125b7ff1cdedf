#pragma once

#include <memory>

#include "server/sim/faculty.h"

namespace townsfolk::sim {

// Senses, motives, emotions, conversation and memory, for a world that has `minds`.
std::unique_ptr<Faculty> make_psyche(const Core& core);

}  // namespace townsfolk::sim
