#include <gtest/gtest.h>

#include <cstdint>
#include <cstdlib>

#include "tests/whole/trial.h"

namespace townsfolk::whole {
namespace {

std::uint64_t number_in(const char* variable, std::uint64_t otherwise) {
  const char* const text = std::getenv(variable);
  return text != nullptr ? std::strtoull(text, nullptr, 10) : otherwise;
}

// `tools/dev seeds` sets these.
auto chosen_seeds() {
  const std::uint64_t first = number_in("WHOLE_FIRST_SEED", 0);
  return ::testing::Range(first, first + number_in("WHOLE_SEED_COUNT", 8));
}

using WholeSystem = ::testing::TestWithParam<std::uint64_t>;

TEST_P(WholeSystem, ComesThroughAStorm) {
  const Trial::Tally tally = Trial(GetParam()).run();
  EXPECT_GT(tally.npcs_compared, 0);
  EXPECT_GT(tally.orders_done, 0);
}

INSTANTIATE_TEST_SUITE_P(Seed, WholeSystem, chosen_seeds(), ::testing::PrintToStringParamName());

TEST(Trial, UndoesEditsThatDroppedNpcs) {
  std::uint64_t brought_back = 0;
  for (std::uint64_t seed = 0; seed < 8 && brought_back == 0; ++seed) {
    brought_back = Trial(seed).run().npcs_brought_back;
  }
  EXPECT_GT(brought_back, 0);
}

TEST(Trial, RepeatsExactlyFromItsSeed) {
  const Trial::Tally first = Trial(0).run();
  EXPECT_GT(first.restarts, 0);
  EXPECT_EQ(Trial(0).run(), first);
  EXPECT_NE(Trial(2).run().fingerprint, first.fingerprint);
}

}  // namespace
}  // namespace townsfolk::whole
