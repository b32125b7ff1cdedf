#pragma once

#include <string>

#include "server/world/yaml.h"

namespace townsfolk::world {

// A map as a YAML document, in block style but for short runs of scalars. A scalar is quoted where
// it asks to be, or where it would not otherwise read back the same.
std::string to_yaml_text(const YamlNode& map);
// Any value in flow style, fit to stand inside another.
std::string to_yaml_line(const YamlNode& node);

}  // namespace townsfolk::world
