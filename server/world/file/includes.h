#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "server/world/yaml/yaml_reader.h"

namespace townsfolk::world {

struct Included {
  std::vector<std::filesystem::path> files;
  std::vector<std::filesystem::path> folders;
};

// Merges the files that `include` names into `root`, the top map of the reader's file. Lists are
// appended and maps merged. Each merged value keeps its own file in its position.
Included merge_includes(YamlNode& root, const YamlReader& read);

// The files that including this folder would read, in order.
std::vector<std::filesystem::path> includable_files_in(const std::filesystem::path& folder);

}  // namespace townsfolk::world
