#include "server/world/trees/scene_trees.h"

#include <fmt/core.h>

#include <algorithm>

#include "server/world/trees/social_words.h"
#include "server/world/trees/yaml_tree.h"
#include "server/world/trees/yaml_values.h"

namespace townsfolk::world {
namespace {

YamlNode scalar_at(std::string_view text, Position at) {
  return {.kind = YamlNode::Kind::kScalar, .at = at, .text = std::string(text)};
}

void list_parts(const YamlNode& steps, const YamlReader& reader, SceneRule& scene) {
  for (const YamlNode& step : steps.items) {
    if (!step.is_map() || step.items.empty()) {
      reader.error(step.at, "a step maps each part to a tree; write it like `{host: {play: bow}}`");
      continue;
    }
    for (const YamlNode& part : step.items) {
      const YamlNode name = scalar_at(part.key, part.key_at);
      if (std::ranges::count(scene.parts, part.key, &SceneRule::Part::name) > 0) continue;
      if (scene.parts.size() == kScenePartsMax) {
        reader.error(part.key_at,
                     fmt::format("a scene has at most {} parts; use fewer", kScenePartsMax));
      } else if (reader.name(&name)) {
        scene.parts.push_back({part.key});
      }
    }
  }
}

YamlNode tree_of_part(const YamlNode& steps, const std::string& part) {
  YamlNode tree{.kind = YamlNode::Kind::kList, .at = steps.at};
  for (const YamlNode& step : steps.items) {
    const YamlNode* own = step.is_map() ? step.find(part) : nullptr;
    if (own != nullptr && !own->is_null()) tree.items.push_back(*own);
    tree.items.push_back(scalar_at(kFinishStepWord, step.at));
  }
  return tree;
}

}  // namespace

std::vector<SceneRule> add_scene_trees(const YamlNode* scenes, const YamlReader& reader,
                                       TreeLoader& loader) {
  std::vector<SceneRule> rules;
  for (const YamlNode& steps : ValueReader(reader).entries(scenes, "lists of steps")) {
    const YamlNode name = scalar_at(steps.key, steps.key_at);
    SceneRule& scene = rules.emplace_back(SceneRule{steps.key_at, reader.name(&name).value_or("")});
    if (!steps.is_list() || steps.items.empty() || steps.items.size() > kSceneStepsMax) {
      reader.error(steps.at, fmt::format("a scene is a list of 1 to {} steps; write each like "
                                         "`- {{host: {{play: bow}}, guest: {{wait: 1s}}}}`",
                                         kSceneStepsMax));
      continue;
    }
    scene.steps = steps.items.size();
    list_parts(steps, reader, scene);
    for (SceneRule::Part& part : scene.parts) {
      const std::string tree = fmt::format("{}.{}", scene.name, part.name);
      if (std::ranges::count(loader.template_names(), tree) > 0) {
        reader.error(steps.key_at,
                     fmt::format("a part of this scene and a template are both {}; rename one",
                                 quote(tree)));
      } else if (loader.template_names().size() >= kTreesMax) {
        reader.error(
            steps.key_at,
            fmt::format("there are more than {} templates and parts; use fewer", kTreesMax));
        return rules;
      } else {
        part.tree =
            loader.add_template(tree, read_inline_tree(tree_of_part(steps, part.name), reader),
                                reader.folder_of(steps.at));
      }
    }
  }
  return rules;
}

}  // namespace townsfolk::world
