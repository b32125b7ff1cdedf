#pragma once

#include <string>
#include <vector>

#include "server/world/trees/scene_rule.h"
#include "server/world/trees/tree_loader.h"
#include "server/world/yaml/yaml_reader.h"

namespace townsfolk::world {

// Reads the map `scenes`, which may be null, and adds a template for each part of each scene.
std::vector<SceneRule> add_scene_trees(const YamlNode* scenes, const YamlReader& reader,
                                       TreeLoader& loader);

}  // namespace townsfolk::world
