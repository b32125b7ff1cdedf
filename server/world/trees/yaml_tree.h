#pragma once

#include "cognition/behaviour/definition.h"
#include "server/world/yaml/yaml_reader.h"

namespace townsfolk::world {

inline constexpr int kTreeFormat = 1;

// Reads a whole tree file, which must state its format.
behaviour::Definition read_yaml_tree_file(const YamlNode& top, const YamlReader& reader);
// Reads a template inside the world file: either the keys of a tree file, or only a root node.
behaviour::Definition read_inline_tree(const YamlNode& top, const YamlReader& reader);

}  // namespace townsfolk::world
