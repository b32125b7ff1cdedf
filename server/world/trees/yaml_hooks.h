#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "cognition/behaviour/definition.h"
#include "server/world/yaml/yaml_reader.h"

namespace townsfolk::world {

// Returns the value's index in `choices`. Empty if it is absent, or was reported as none of them.
std::optional<std::size_t> read_choice(const YamlNode* value, Words choices,
                                       const YamlReader& reader);

// Reads the keys `before`, `after` and `events` of a node's map.
void read_hooks(const YamlNode& map, const YamlReader& reader, behaviour::Node& node);

// Reads a state's `next`.
std::vector<behaviour::Transition> read_transitions(const YamlNode* list, const YamlReader& reader);

}  // namespace townsfolk::world
