// What register_module() accepts, and what it leaves unchanged.
#include "server/sim/module/registry.h"

#include <gmock/gmock.h>

#include "server/world/trees/declarations.h"

namespace townsfolk::sim {
namespace {

std::unique_ptr<Module> make_nothing(const Services& /*services*/) { return nullptr; }

void expect_mistake(ModuleInfo module, const std::string& message) {
  if (module.name.empty()) module.name = "mine";
  module.make = make_nothing;
  EXPECT_EXIT(register_module(module), testing::ExitedWithCode(1),
              "cannot register the module '.*': .*" + message);
}

TEST(RegistryDeathTest, AMistakeStopsTheProgramAndNamesTheCause) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  expect_mistake({.name = "lanterns"}, "its name is taken");
  expect_mistake({.name = "minds"}, "its name is taken");
  for (const std::string name : {"go", "school", "trait", "light_lantern"}) {
    expect_mistake({.words = {{.name = name}}}, "the tree word '" + name + "' is taken");
  }
  expect_mistake({.words = {{.name = "two words"}}}, "has a bad name");
  expect_mistake({.words = {{.name = "wide", .parameters = std::vector<behaviour::Parameter>(17)}}},
                 "too many parameters; give it at most 16");
  expect_mistake({.properties = {{"lantern_lit"}}}, "the property 'lantern_lit' is taken");
  expect_mistake({.properties = {{std::string(65, 'x')}}}, "give it 1 to 64 bytes");
  expect_mistake({.orders = {{"fill_lantern"}}}, "'fill_lantern' is empty or taken");
  expect_mistake({.orders = {{"hold_npc"}}}, "'hold_npc' is empty or taken");
  EXPECT_EXIT(register_module({.name = "mine"}), testing::ExitedWithCode(1), "needs .* a factory");
}

TEST(RegistryDeathTest, WordsAndPropertiesHaveLimits) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  std::vector<std::string> names;
  while (names.size() < behaviour::kWordsMax) names.emplace_back(names.size() + 1, 'x');
  ModuleInfo wordy;
  for (const std::string& name : names) wordy.words.push_back({.name = name});
  expect_mistake(wordy, "over the limit of 256 words");
  ModuleInfo showy;
  for (std::size_t i = 0; i < proto::kPropertiesMax; ++i) showy.properties.push_back({names[i]});
  expect_mistake(showy, "over the limit of 64 properties");
}

// The fingerprints in the saves of release 0.1.0 depend on these numbers.
TEST(Registry, AModulesWordsComeAfterTheBuiltInOnes) {
  const auto number_of = [](std::string_view name) {
    return static_cast<int>(behaviour::find_word(name)->word);
  };
  EXPECT_EQ(number_of("list_length"), 26);
  EXPECT_EQ(number_of("school"), 27);
  EXPECT_EQ(number_of("development"), 39);
  EXPECT_EQ(number_of("trait"), 40);
  EXPECT_EQ(number_of("run_away"), 54);
  EXPECT_GT(number_of("light_lantern"), 54);
}

}  // namespace
}  // namespace townsfolk::sim
