#pragma once

#include "cognition/behaviour/definition.h"
#include "server/world/yaml/yaml_reader.h"

namespace townsfolk::world {

// Reads a node and its descendants, numbered from 0 in the order written. A node that cannot be
// read is reported and replaced, so the result is always a valid tree.
behaviour::Node read_yaml_node(const YamlNode& yaml, const YamlReader& reader);

}  // namespace townsfolk::world
