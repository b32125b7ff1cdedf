#include "tests/fuzz/targets/target.h"

#include <array>
#include <set>

#include "tests/fuzz/targets/parts.h"

namespace townsfolk::fuzz {

std::span<const Target> targets() {
  static const std::array all = {
      frames_target(),   commands_target(), worlds_target(), tables_target(),   trees_target(),
      levels_target(),   gltf_target(),     ldtk_target(),   policies_target(), saves_target(),
      journals_target(), tokens_target(),   cluster_target()};
  return all;
}

std::vector<std::string> read_folder(const std::filesystem::path& folder) {
  std::set<std::filesystem::path> files;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
    if (entry.is_regular_file()) files.insert(entry.path());
  }
  std::vector<std::string> contents;
  contents.reserve(files.size());
  for (const std::filesystem::path& file : files) contents.push_back(test::read_file(file));
  return contents;
}

}  // namespace townsfolk::fuzz
