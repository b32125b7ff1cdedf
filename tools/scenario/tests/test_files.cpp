#include "tools/scenario/tests/test_files.h"

#include <absl/strings/match.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "tools/scenario/format/keys.h"
#include "tools/scenario/format/values.h"
#include "tools/scenario/tests/read_expectation.h"

namespace townsfolk::scenario {
namespace {

namespace fs = std::filesystem;
using world::YamlNode;

constexpr std::int64_t kTestFormat = 1;

// A hidden file is an editor's or the system's own, as macOS's "._shop.test.yaml" is.
bool is_test_file_name(const std::string& name) {
  return !name.starts_with('.') && (absl::EndsWithIgnoreCase(name, ".test.yaml") ||
                                    absl::EndsWithIgnoreCase(name, ".test.yml"));
}

template <typename Iterator>
std::vector<fs::path> list_test_files(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : Iterator(folder)) {
    if (is_test_file_name(entry.path().filename())) {
      files.push_back(entry.path().lexically_normal());
    }
  }
  std::ranges::sort(files);
  return files;
}

// Gives nothing, and reports nothing, unless the map has a list under that key.
std::span<const YamlNode> items_under(const YamlNode& map, std::string_view key) {
  const YamlNode* list = map.find(key);
  return list != nullptr && list->is_list() ? std::span(list->items) : std::span<const YamlNode>();
}

std::vector<const YamlNode*> conditions_of_file(const YamlNode& root) {
  std::vector<const YamlNode*> found;
  for (const YamlNode& test : items_under(root, "tests")) {
    for (const YamlNode& expectation : items_under(test, "expect")) {
      std::ranges::copy(conditions_in(expectation), std::back_inserter(found));
    }
  }
  return found;
}

std::span<const YamlNode> required_list(const YamlNode& map, std::string_view key,
                                        std::string_view example, std::size_t most,
                                        const world::YamlReader& read) {
  const YamlNode* list = read.required(map, key, example);
  const std::span<const YamlNode> items = read.list(list);
  if (list == nullptr || (!list->is_list() && !list->is_null())) return {};
  if (!items.empty() && items.size() <= most) return items;
  read.error(list->key_at,
             fmt::format("'{}' has {} entries; give it from 1 to {}", key, items.size(), most));
  return {};
}

Test read_test(const YamlNode& node, const world::YamlReader& read, const sim::WorldIndex& index,
               const CompiledConditions& conditions) {
  Test test{.file = read.file(),
            .written_at = node.at,
            .name = read.name(read.required(node, "name", "The shop is open")).value_or(""),
            .day = read_day(node.find("day"), read).value_or(1),
            .start = read_time(node.find("start"), read),
            .seed = read.integer(node.find("seed"), 0, INT64_MAX),
            .length_s = read.duration_s(read.required(node, "for", "1d"), 1,
                                        kRunDaysMax * schedule::kSecondsPerDay)
                            .value_or(0),
            .orders = read_orders(node.find("orders"), read, index.world)};
  for (const YamlNode& expectation :
       required_list(node, "expect", "[nobody: {late: 5min}]", kExpectationsPerTestMax, read)) {
    test.expectations.push_back(read_expectation(expectation, read, index, conditions));
  }
  return test;
}

void read_tests(const YamlNode& root, const world::YamlReader& read, const sim::WorldIndex& index,
                const CompiledConditions& conditions, std::vector<Test>& tests) {
  if (!read.is_map_of(&root, "a test file", kTestFileKeys)) return;
  if (read.integer(root.find("format"), 1, INT32_MAX) > kTestFormat) {
    return read.error(root.find("format")->at,
                      "these tests are in a later format; use a newer Townsfolk");
  }
  std::set<std::string> names;
  for (const YamlNode& node : required_list(root, "tests", "[{name: ..., for: 1d, expect: ...}]",
                                            kTestsPerFileMax, read)) {
    if (!read.is_map_of(&node, "a test", kTestKeys)) continue;
    const Test& test = tests.emplace_back(read_test(node, read, index, conditions));
    if (!test.name.empty() && !names.insert(test.name).second) {
      read.error(node.at, fmt::format("another test of this file is named {}; rename one",
                                      world::quote(test.name)));
    }
  }
}

}  // namespace

std::vector<fs::path> test_files_beside(const fs::path& world_file) {
  const fs::path folder = world_file.has_parent_path() ? world_file.parent_path() : ".";
  if (!is_directory(folder)) return {};
  std::vector<fs::path> files = list_test_files<fs::directory_iterator>(folder);
  if (is_directory(folder / "tests")) {
    std::ranges::copy(test_files_at(folder / "tests"), std::back_inserter(files));
  }
  return files;
}

std::vector<fs::path> test_files_at(const fs::path& path) {
  if (!is_directory(path)) return {path};
  return list_test_files<fs::recursive_directory_iterator>(path);
}

TestFiles::TestFiles(std::span<const fs::path> files, world::Diagnostics& found) {
  for (const fs::path& file : files) {
    if (std::optional<YamlNode> root = read_yaml_file(file, found)) {
      parsed_.push_back({file.string(), *std::move(root)});
    }
  }
}

std::vector<world::OutsideCondition> TestFiles::conditions() const {
  std::vector<world::OutsideCondition> all;
  for (const auto& [file, root] : parsed_) {
    for (const YamlNode* node : conditions_of_file(root))
      all.push_back({node->text, file, node->at});
  }
  return all;
}

std::vector<Test> TestFiles::read(const world::World& world, world::Diagnostics& found) const {
  const sim::WorldIndex index(world);
  CompiledConditions compiled;
  std::vector<Test> tests;
  for (const auto& [file, root] : parsed_) {
    for (const YamlNode* node : conditions_of_file(root)) {
      compiled.emplace(node, world.outside_conditions.at(compiled.size()));
    }
    read_tests(root, world::YamlReader(file, found), index, compiled, tests);
  }
  return tests;
}

}  // namespace townsfolk::scenario
