#include "tools/scenario/tests/find_test_files.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <set>

#include "base/file_scope.h"
#include "server/world/file/includes.h"
#include "tools/scenario/format/values.h"

namespace townsfolk::scenario {
namespace {

namespace fs = std::filesystem;

std::string lower_name(const fs::path& file) {
  return absl::AsciiStrToLower(file.filename().string());
}

bool is_named_as_yaml(const fs::path& file) {
  return lower_name(file).ends_with(".yaml") || lower_name(file).ends_with(".yml");
}

bool is_named_as_test(const fs::path& file) {
  return (is_named_as_yaml(file) || lower_name(file).ends_with(".json")) &&
         lower_name(file.stem()).ends_with(".test");
}

// In order of name. A hidden file is an editor's or the system's own, as macOS's
// "._shop.test.yaml" is.
template <typename Iterator>
std::vector<fs::path> visible_files(const fs::path& folder) {
  if (!is_directory(folder)) return {};
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : Iterator(folder)) {
    if (!lower_name(entry).starts_with('.')) files.push_back(entry.path().lexically_normal());
  }
  std::ranges::sort(files);
  return files;
}

// Loading the world reports its mistakes later.
world::Included included_by(const fs::path& world_file) {
  world::Diagnostics ignored;
  std::optional<world::YamlNode> root = read_yaml_file(world_file, ignored);
  if (!root || !root->is_map()) return {};
  return world::merge_includes(*root, world::YamlReader(world_file.string(), ignored));
}

}  // namespace

std::vector<fs::path> test_files_beside(const fs::path& world_file, world::Diagnostics& found) {
  const fs::path folder = world_file.has_parent_path() ? world_file.parent_path() : ".";
  const world::Included included = included_by(world_file);
  std::set<fs::path> seen = {base::FileScope::identity(world_file)};
  for (const fs::path& file : included.files) seen.insert(base::FileScope::identity(file));
  std::vector<fs::path> tests;
  const auto take = [&](const std::vector<fs::path>& files, bool are_for_tests) {
    for (const fs::path& file : files) {
      if (!seen.insert(base::FileScope::identity(file)).second) continue;
      if (is_named_as_test(file)) {
        tests.push_back(file);
      } else if (is_named_as_yaml(file) &&
                 (are_for_tests || absl::StrContains(lower_name(file), "test"))) {
        found.warning(file.string(), {},
                      "this file is not run; if it holds tests, end its name with .test.yaml");
      }
    }
  };
  take(visible_files<fs::directory_iterator>(folder), false);
  for (const fs::path& each : included.folders) {
    take(visible_files<fs::directory_iterator>(each), false);
  }
  take(visible_files<fs::recursive_directory_iterator>(folder / "tests"), true);
  return tests;
}

std::vector<fs::path> test_files_at(const fs::path& path) {
  if (!is_directory(path)) return {path};
  std::vector<fs::path> files = visible_files<fs::recursive_directory_iterator>(path);
  std::erase_if(files, [](const fs::path& file) { return !is_named_as_test(file); });
  return files;
}

}  // namespace townsfolk::scenario
