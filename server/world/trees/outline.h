#pragma once

#include <string>

#include "cognition/behaviour/definition.h"

namespace townsfolk::world {

// The tree for people to read: a line for each node and attachment, with its id and its line.
std::string outline(const behaviour::Definition& tree);

}  // namespace townsfolk::world
