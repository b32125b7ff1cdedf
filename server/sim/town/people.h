// Finds the people whom trees name.
#pragma once

#include <optional>
#include <string>

#include "server/sim/town/town.h"

namespace townsfolk::sim {

// `who` is a role in the NPC's party, leader, partner, or an NPC's name. It gives nobody for one
// who is not out of doors, and for the NPC itself. Any thread may ask.
Person find_npc_called(const Town& town, Slot npc, const std::string& who);
// Gives nothing for one who is not out of doors, here or just over a border.
std::optional<Transform> locate(const Town& town, Person person);

}  // namespace townsfolk::sim
