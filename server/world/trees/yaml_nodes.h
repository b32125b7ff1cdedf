#pragma once

#include "cognition/behaviour/definition.h"
#include "server/world/yaml_reader.h"

namespace townsfolk::world {

// A node and all below it, numbered from 0 in the order written. A node that cannot be read is
// reported and replaced, so the result always has a sound shape.
behaviour::Node read_yaml_node(const YamlNode& yaml, const YamlReader& reader);

}  // namespace townsfolk::world
