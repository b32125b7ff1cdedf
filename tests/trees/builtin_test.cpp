#include "tests/trees/stage.h"

namespace townsfolk::test {
namespace {

using behaviour::Status;
using testing::HasSubstr;

Stage builtin(const std::string& name, const std::string& with = "") {
  return Stage("{}", {}, with, name);
}

TEST(Builtins, SleepersIdlersAndDancersAskForNothingOnceInPlace) {
  for (const std::string name : {"sleep", "idle", "dance"}) {
    Stage stage = builtin(name);
    EXPECT_EQ(stage.tick().signals, behaviour::kArrival);
    stage.walk = Status::kFailure;
    const behaviour::TickResult outcome = stage.tick(30);
    EXPECT_EQ(stage.deeds(), "go post; play " + name);
    EXPECT_EQ(outcome.wake_tick, behaviour::kNever);
    EXPECT_EQ(outcome.signals, 0);
  }
}

// Counts the ticks that an hour of the template asks for, where a walk takes ten seconds.
int wakes_in_an_hour(const std::string& name, Status end_of_walk) {
  Stage stage = builtin(name);
  int wakes = 0;
  for (std::int64_t sleep = 1; sleep < 72'000 - stage.now(); ++wakes) {
    const behaviour::TickResult outcome = stage.tick(sleep);
    const bool walks = outcome.signals == behaviour::kArrival;
    stage.walk = walks || end_of_walk == Status::kFailure ? end_of_walk : Status::kRunning;
    sleep = walks ? 200 : outcome.wake_tick - stage.now();
  }
  return wakes;
}

TEST(Builtins, NonePollsEvenWhereNoWalkIsPossible) {
  for (const std::string name : {"stroll", "keep_stall", "patrol", "watch"}) {
    for (const Status end_of_walk : {Status::kSuccess, Status::kFailure}) {
      const int wakes = wakes_in_an_hour(name, end_of_walk);
      EXPECT_GT(wakes, 100) << name;
      EXPECT_LT(wakes, 2400) << name;
    }
  }
}

TEST(Builtins, AGreetingTakesTwoSeconds) {
  Stage stage = builtin("greet", "{line: 你好}");
  EXPECT_EQ(stage.tick().wake_tick, 41);
  EXPECT_EQ(stage.deeds(), "face player; play wave; say 你好");
  EXPECT_EQ(stage.tick(39).status, Status::kRunning);
  EXPECT_EQ(stage.tick().status, Status::kSuccess);
}

TEST(Builtins, EachIsAFewBytes) {
  for (const std::string name :
       {"sleep", "idle", "stroll", "keep_stall", "patrol", "dance", "watch", "greet"}) {
    EXPECT_LE(builtin(name).state().size(), 32U) << name;
  }
}

TEST(Builtins, ARowSetsParametersAndIsChecked) {
  Stage stage = builtin("patrol", "{pace: 1.5}");
  stage.tick();
  EXPECT_EQ(stage.deeds(), "go waypoint at 1.5");
  EXPECT_THAT(builtin("patrol", "{pase: 2}").problems(), HasSubstr("did you mean 'pace'"));
  EXPECT_THAT(builtin("patrol", "{pace: fast}").problems(), HasSubstr("'pace' takes a number"));
  EXPECT_THAT(builtin("stroll", "{pause: 5}").problems(), HasSubstr("a duration with its unit"));
}

TEST(Builtins, AWorldCanReplaceOne) {
  Stage stage("templates: {dance: [play: jig, rest], main: {run: dance}}");
  stage.tick();
  EXPECT_EQ(stage.deeds(), "play jig");
  EXPECT_THAT(stage.program().animations(), testing::Not(testing::Contains("dance")));
}

}  // namespace
}  // namespace townsfolk::test
