// What `check` says of mistakes in groups, scenes and seats.
#include "tests/social/worlds.h"

namespace townsfolk::sim {
namespace {

const std::string kGreen = kOpenGround + "places:\n  - {name: green, at: [30, 30], radius: 9}\n";
const std::string kIdler =
    "people:\n  - {role: a, name: Bob, schedule: [{at: 6:00, go: green, do: idle}]}\n";

auto is_error(const std::string& part) {
  return AllOf(HasSubstr("world.yaml:"), Not(HasSubstr("warning")), HasSubstr(part));
}

TEST(Mistakes, AGroupOverTheLimit) {
  const auto with = [](const std::string& count) {
    return problems_of(kGreen + "groups: [{name: army, people: [{role: a, count: " + count +
                       "}], schedule: [{at: 6:00, go: green, do: idle}]}]");
  };
  EXPECT_EQ(with("64"), "");
  EXPECT_THAT(with("65"), is_error("1 to 64 members"));
  EXPECT_THAT(with("[2, 65]"), is_error("1 to 64 members"));
}

TEST(Mistakes, APartThatNobodyPlaysInAService) {
  EXPECT_THAT(
      problems_of(kGreen +
                  "  - {name: stall, at: [9, 9], service: {by: keep_stall, scene: sale}}\n" +
                  "scenes: {sale: [{keeper: {wait: 1s}, thief: {wait: 1s}}]}\n" + kIdler),
      is_error("nobody plays the part 'thief'"));
}

TEST(Mistakes, APartThatNobodyPlaysInATree) {
  EXPECT_THAT(
      problems_of(kGreen + kIdler + R"(  - {role: b, schedule: [{at: 6:00, go: green, do: act}]}
scenes: {trial: [{judge: {wait: 1s}, accused: {wait: 1s}, witness: {wait: 1s}}]}
templates: {act: [scene: {name: trial, with: Bob}, rest]}
)"),
      is_error("nobody plays the part 'witness'"));
}

TEST(Mistakes, ASeatThatCannotBeReached) {
  // The wall is from x = 15 to 20, and the ground beyond it is cut off.
  const auto with = [](const std::string& forward) {
    return problems_of(kLevel + "places:\n  - {name: green, at: [5, 5]}\n" +
                           "  - {name: bench, at: [13, 10], facing: 0, seats: [{at: [" + forward +
                           ", 0]}]}\n" + kIdler,
                       level(26, 20, [](int x, int) { return x >= 15 && x < 20; }));
  };
  EXPECT_THAT(with("2.3"), Not(HasSubstr("cannot be reached")));
  for (const char* forward : {"4.5", "10", "50"}) {
    EXPECT_THAT(with(forward), is_error("cannot be reached")) << forward;
  }
}

}  // namespace
}  // namespace townsfolk::sim
