#pragma once

#include "server/world/rules/world.h"
#include "server/world/yaml/yaml_reader.h"

namespace townsfolk::world {

// Takes the value of the key `calendar`, or null. The world must have its seed and its clock.
void read_calendar(const YamlNode* node, const YamlReader& read, World& world);

}  // namespace townsfolk::world
