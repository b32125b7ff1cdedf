#pragma once

#include <filesystem>

#include "cognition/behaviour/definition.h"
#include "server/world/yaml/diagnostics.h"

namespace townsfolk::world {

// Reads and checks one tree file and its subtrees, with no world around them. So a method that
// nothing binds, or an attribute that nothing declares, is only a warning.
behaviour::Definition check_lone_tree(const std::filesystem::path& file, Diagnostics& found);

}  // namespace townsfolk::world
