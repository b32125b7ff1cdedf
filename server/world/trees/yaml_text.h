#pragma once

#include <string>

#include "server/world/yaml/yaml.h"

namespace townsfolk::world {

// Writes a map as a YAML document, in block style except for short runs of scalars. A scalar is
// quoted if its `quoted` is set, or if it would not otherwise read back the same.
std::string to_yaml_text(const YamlNode& map);
// Writes any value in flow style, so that it can be nested in another.
std::string to_yaml_line(const YamlNode& node);

}  // namespace townsfolk::world
