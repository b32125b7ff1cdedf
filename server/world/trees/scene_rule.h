#pragma once

#include <string>
#include <vector>

#include "cognition/behaviour/program.h"
#include "server/world/yaml/diagnostics.h"

namespace townsfolk::world {

inline constexpr std::size_t kScenePartsMax = 8;
inline constexpr std::size_t kSceneStepsMax = 100;

// What two or more people play together.
struct SceneRule {
  struct Part {
    std::string name;
    // The template "SCENE.PART". It has the part's node of each step, each followed by finish_step.
    behaviour::TreeId tree = 0;
  };
  Position written_at;
  std::string name;
  // In the order in which the file first names them.
  std::vector<Part> parts;
  std::uint32_t steps = 0;
};

}  // namespace townsfolk::world
