#pragma once

#include "cognition/behaviour/definition.h"
#include "server/world/yaml_reader.h"

namespace townsfolk::world {

inline constexpr int kTreeFormat = 1;

// A whole tree file, which states its format.
behaviour::Definition read_yaml_tree_file(const YamlNode& top, const YamlReader& reader);
// A template written in the world file: the keys of a tree file, or only its root node.
behaviour::Definition read_inline_tree(const YamlNode& top, const YamlReader& reader);

}  // namespace townsfolk::world
