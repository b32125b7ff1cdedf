#pragma once

#include <string>

#include "cognition/behaviour/definition.h"

namespace townsfolk::world {

// The tree as a file of the YAML form, which behaves the same.
std::string write_yaml_tree(const behaviour::Definition& tree);

}  // namespace townsfolk::world
