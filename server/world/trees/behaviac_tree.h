#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "cognition/behaviour/definition.h"
#include "server/world/yaml/diagnostics.h"

namespace townsfolk::world {

// Reads a tree that the behaviac editor exported. The initial values of its agent's properties come
// from the meta files at the export's root.
behaviour::Definition read_behaviac_tree(std::string bytes, const std::filesystem::path& file,
                                         Diagnostics& found);

// The folder that subtrees are named from. A tree's own name is its path from there.
std::filesystem::path find_export_root(const std::filesystem::path& file, std::string_view name);

}  // namespace townsfolk::world
