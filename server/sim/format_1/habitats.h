#pragma once

#include <cstdint>

#include "server/sim/format_1/decoder.h"
#include "server/sim/modules/creatures/creatures.pb.h"

// The food of version 1's habitats, and the goals that orders gave to its creatures.
namespace townsfolk::sim::format_1 {

// Reads the number of a habitat, and gives its name, or 0 for none.
std::uint32_t read_habitat_name(Decoder& in);

void read_food_and_goals(Decoder& in, saved::Habitats& out);

}  // namespace townsfolk::sim::format_1
