#include "tools/scenario/tests/test_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cognition/behaviour/code.h"
#include "tools/scenario/format/keys.h"
#include "tools/scenario/format/values.h"
#include "tools/scenario/tests/read_expectation.h"

namespace townsfolk::scenario {
namespace {

namespace fs = std::filesystem;
using world::YamlNode;

constexpr std::int64_t kTestFormat = 1;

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

// Adds the constant texts that stand beside a variable, as in $faction == "guild".
void add_compared_texts(const behaviour::Expression& expression,
                        std::vector<behaviour::Symbol>& texts) {
  using enum behaviour::Expression::Kind;
  const bool compares =
      (expression.kind == kOperation || expression.word == behaviour::Word::kListContains) &&
      std::ranges::count(expression.items, kVariable, &behaviour::Expression::kind) > 0;
  for (const behaviour::Expression& item : expression.items) {
    if (compares && item.kind == kConstant && item.type.base == behaviour::Type::Base::kText) {
      texts.push_back(item.constant.text());
    }
    add_compared_texts(item, texts);
  }
}

std::string unknown_text_message(const std::string& text, const behaviour::Program& program) {
  const std::vector<std::string_view> known(program.texts().begin(), program.texts().end());
  const std::string nearest = world::suggest(text, known);
  return fmt::format(
      "no file of the world has the text {}, so no value can be equal to it; {}",
      world::quote(text),
      nearest.ends_with('?') ? nearest : "correct it, or add it to 'director.texts'");
}

}  // namespace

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

void TestFiles::check_texts(const world::World& world,
                            const std::function<std::shared_ptr<const world::World>()>& load_alone,
                            world::Diagnostics& found) const {
  const behaviour::Code& code = world.program.code();
  std::shared_ptr<const world::World> alone;
  std::size_t index = 0;
  for (const world::OutsideCondition& condition : conditions()) {
    std::vector<behaviour::Symbol> texts;
    add_compared_texts(code.conditions[world.outside_conditions.at(index++)].expression, texts);
    for (const behaviour::Symbol text : texts) {
      if (!alone) alone = load_alone();
      if (!alone || alone->program.find_text(code.texts[text])) continue;
      found.error(condition.file, condition.at,
                  unknown_text_message(code.texts[text], alone->program));
    }
  }
}

}  // namespace townsfolk::scenario
