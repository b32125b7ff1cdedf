#pragma once

#include <string>

#include "cognition/behaviour/definition.h"

namespace townsfolk::world {

// Prints the tree for people to read: one line for each node and attachment, with its id and source
// line.
std::string outline(const behaviour::Definition& tree);

}  // namespace townsfolk::world
