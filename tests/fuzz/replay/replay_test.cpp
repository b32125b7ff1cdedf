#include <gtest/gtest.h>

#include <algorithm>
#include <string>

#include "tests/fuzz/targets/target.h"
#include "tests/support/files.h"

namespace townsfolk::fuzz {

void PrintTo(const Target& target, std::ostream* out) { *out << target.name; }

namespace {

using Fuzzing = testing::TestWithParam<Target>;

// A seed that has gone stale would leave all behind the parser unfuzzed.
TEST_P(Fuzzing, AcceptsEachSeed) {
  const std::vector<std::string> seeds = GetParam().seeds();
  ASSERT_FALSE(seeds.empty());
  for (const std::string& seed : seeds) {
    EXPECT_TRUE(GetParam().run(seed)) << testing::PrintToString(seed.substr(0, 300));
  }
}

// Each once crashed, hung or broke a promise. Its name says what must become of it.
TEST(FuzzFindings, AreAcceptedOrRefusedAsTheirNamesSay) {
  for (const auto& folder : std::filesystem::directory_iterator("tests/fuzz/findings")) {
    const auto target =
        std::ranges::find(targets(), folder.path().filename().string(), &Target::name);
    ASSERT_NE(target, targets().end()) << folder;
    for (const auto& file : std::filesystem::directory_iterator(folder)) {
      const std::string name = file.path().filename();
      ASSERT_TRUE(name.starts_with("accepted-") || name.starts_with("refused-")) << file;
      EXPECT_EQ(target->run(test::read_file(file)), name.starts_with("accepted-")) << file;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Each, Fuzzing, testing::ValuesIn(targets().begin(), targets().end()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace townsfolk::fuzz
