// The real server, whose threads are made to seem slow.
#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <utility>

#include "server/store/recording/replay.h"
#include "tests/support/files.h"
#include "tests/whole/inspection.h"
#include "tests/whole/trial_world.h"
#include "tests/whole/visitor.h"

namespace townsfolk::whole {
namespace {

using Detail = proto::SetDetail::Level;

class Overload : public ::testing::Test {
 protected:
  Overload() { folder.write("world.yaml", trial_world(0)); }

  // A tick costs `tick_us` at the usual detail, and `saving_us` less for each level that is shed.
  void run(int ticks, std::int64_t tick_us, std::int64_t saving_us = 0) {
    if (!machine.is_up()) machine.start();
    for (; ticks > 0; --ticks) {
      machine.tick_cost_us = tick_us - saving_us * static_cast<int>(machine.town().detail());
      visitor.write(false);
      machine.tick();
      machine.serve(false, dice);
      visitor.read(false);
      if (visitor.client() != nullptr) inspect(*visitor.client(), machine, compared);
    }
  }
  double metric(const std::string& name) { return machine.metric("townsfolk_" + name); }
  double sheds() { return metric("overload_changes_total{direction=\"shed\"}"); }

  test::ScratchFolder folder;
  Dice dice{0, 0};
  Machine machine{folder.path(), 10'000};
  Visitor visitor{machine, dice, 7};
  std::uint64_t compared = 0;
};

TEST_F(Overload, DetailAndFramesGiveWayBeforeTheClockAndComeBack) {
  run(40, 20'000);
  EXPECT_EQ(metric("overload_level"), 0);
  EXPECT_EQ(metric("frame_rate_hertz"), 10);
  EXPECT_GT(metric("npcs_at_full_detail"), 0);

  run(200, 56'000, 7'000);
  EXPECT_EQ(machine.town().detail(), Detail::kNone);
  EXPECT_EQ(metric("overload_level"), 3);
  EXPECT_EQ(metric("detail_shed_level"), 3);
  EXPECT_EQ(metric("npcs_at_full_detail"), 0);
  EXPECT_NEAR(metric("frame_rate_hertz"), 3.33, 0.01);
  EXPECT_NEAR(metric("load_ratio{thread=\"tick\"}"), 0.7, 0.01);
  EXPECT_EQ(metric("tick_lost_seconds_total"), 0);

  run(320, 10'000);
  EXPECT_EQ(machine.town().detail(), Detail::kUsual);
  EXPECT_EQ(metric("frame_rate_hertz"), 10);
  EXPECT_EQ(metric("overload_changes_total{direction=\"restore\"}"), 3);
  EXPECT_GT(compared, 0);
}

TEST_F(Overload, ABusyStreamSendsFewerFramesAndLeavesTheTownAlone) {
  machine.stream_cost_us = 45'000;
  run(80, 0);
  const std::uint64_t frames = machine.stream().counters().frames;
  run(80, 0);
  EXPECT_LE(machine.stream().counters().frames - frames, 10);
  EXPECT_GE(machine.stream().counters().frames - frames, 3);
  EXPECT_EQ(metric("frame_rate_hertz"), 2.5);
  EXPECT_EQ(machine.town().detail(), Detail::kUsual);
}

TEST_F(Overload, FramesComeBackSoonAfterARushThoughTheStreamStaysBusy) {
  machine.stream_cost_us = 60'000;
  run(80, 0);
  ASSERT_EQ(metric("frame_rate_hertz"), 2.5);
  machine.stream_cost_us = 31'000;
  run(60, 0);
  EXPECT_EQ(metric("frame_rate_hertz"), 10);
}

TEST_F(Overload, OneVeryLongTickShedsNothing) {
  run(40, 25'000);
  run(1, 5'000'000);
  run(40, 25'000);
  EXPECT_EQ(sheds(), 0);
}

TEST_F(Overload, FullDetailIsKeptWhereItWasAskedFor) {
  machine.options().simulation.full_detail_npcs_max = world::kNpcsMax;
  run(60, 48'000);
  EXPECT_EQ(metric("detail_shed_level"), 0);
  EXPECT_LT(metric("frame_rate_hertz"), 10);
}

TEST_F(Overload, ItsRecordingReplaysAndARestartBeginsAtTheUsualDetail) {
  run(100, 48'000);
  const std::uint64_t hash = machine.town().state_hash();
  machine.stop();
  store::Replay replay(machine.recording(), {.threads = 1});
  while (replay.advance()) {
  }
  EXPECT_EQ(replay.town().detail(), Detail::kNone);
  EXPECT_EQ(replay.town().state_hash(), hash);

  run(1, 0);
  EXPECT_EQ(machine.town().detail(), Detail::kUsual);
}

TEST(LoadController, TriesEverMoreSeldomALevelThatIsTooHeavy) {
  host::LoadController controller;
  constexpr int kHourTicks = 3'600 * proto::kTicksPerSecond;
  for (int tick = 0; tick < kHourTicks; ++tick) {
    controller.observe(controller.load().level == 0 ? 60'000 : 10'000);
    ASSERT_LE(controller.load().level, 1);
  }
  const auto patient_tries = kHourTicks / host::LoadController::kRestoreDelayMaxTicks;
  EXPECT_NEAR(controller.load().restores, patient_tries + 4, 1);
}

// Gives the controller `ticks` ticks. `cost_ms` gives the time of each from its number and level.
host::Load drive(host::LoadController& controller, int ticks,
                 const std::function<int(int, int)>& cost_ms) {
  for (int tick = 0; tick < ticks; ++tick) {
    controller.observe(std::int64_t{1000} * cost_ms(tick, controller.load().level));
  }
  return controller.load();
}

TEST(LoadController, ShortPeaksShedNothingHoweverHighTheyAre) {
  for (const int peak_ticks : {1, 2, 8}) {
    host::LoadController controller;
    const auto cost_ms = [&](int tick, int) { return tick % 41 < peak_ticks ? 3000 : 38; };
    EXPECT_EQ(drive(controller, 2000, cost_ms).sheds, 0) << peak_ticks;
  }
}

TEST(LoadController, ALoadThatComesInEverySixthTickIsSustained) {
  host::LoadController controller;
  EXPECT_EQ(drive(controller, 30, [](int tick, int) { return tick % 6 == 0 ? 400 : 5; }).level, 1);
}

TEST(LoadController, ShedsOnlyTheLevelsThatTheLoadNeeds) {
  for (int needed = 1; needed <= host::LoadController::kLevelMax; ++needed) {
    host::LoadController controller;
    int ticks_too_heavy = 0;
    drive(controller, 12'000, [&](int, int level) {
      EXPECT_LE(level, needed);
      ticks_too_heavy += level < needed ? 1 : 0;
      return level < needed ? 200 : 35;
    });
    EXPECT_LT(ticks_too_heavy, 150);
    EXPECT_LE(controller.load().restores, 7);
  }
}

TEST(LoadController, ComesBackSoonAfterASpikeThoughHiccupsGoOn) {
  for (const auto& [usual_ms, seconds] : {std::pair(5, 9), std::pair(33, 45)}) {
    host::LoadController controller;
    ASSERT_EQ(drive(controller, 100, [](int, int) { return 120; }).level, 3);
    const auto cost_ms = [ms = usual_ms](int tick, int) { return tick % 30 == 0 ? 150 : ms; };
    EXPECT_EQ(drive(controller, seconds * proto::kTicksPerSecond, cost_ms).level, 0) << usual_ms;
    EXPECT_EQ(drive(controller, 10'000, cost_ms).sheds, 3) << usual_ms;
  }
}

TEST(LoadController, ALongDelayEndsWhenTheLoadFalls) {
  host::LoadController controller;
  ASSERT_EQ(drive(controller, 3000, [](int, int level) { return level == 0 ? 60 : 22; }).level, 1);
  EXPECT_EQ(drive(controller, 50, [](int, int) { return 7; }).level, 0);
}

}  // namespace
}  // namespace townsfolk::whole
