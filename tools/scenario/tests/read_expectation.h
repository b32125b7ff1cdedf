#pragma once

#include <map>
#include <optional>
#include <vector>

#include "server/sim/snapshot/world_index.h"
#include "server/world/yaml/yaml_reader.h"
#include "tools/scenario/tests/expectation.h"

namespace townsfolk::scenario {

// The conditions of the test files, as the world compiled them.
using CompiledConditions = std::map<const world::YamlNode*, behaviour::ConditionId>;

// Gives the values of an expectation that are conditions. The world must compile them first.
std::vector<const world::YamlNode*> conditions_in(const world::YamlNode& expectation);

// The result means nothing if a mistake was reported.
Expectation read_expectation(const world::YamlNode& node, const world::YamlReader& read,
                             const sim::WorldIndex& index, const CompiledConditions& conditions);

}  // namespace townsfolk::scenario
