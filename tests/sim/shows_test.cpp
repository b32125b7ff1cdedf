#include <absl/strings/str_replace.h>
#include <gtest/gtest.h>
#include <malloc.h>

#include <set>

#include "tests/scene/round_trip.h"
#include "tests/sim/scene.h"

namespace townsfolk::sim {
namespace {

using Kind = TraceEvent::Kind;
constexpr glm::vec3 kStage{50, 0, 50};

// NPC 0 dances from 09:00 to 11:00. `people` are further groups.
std::string theatre(const std::string& people, const std::string& willingness = "1",
                    const std::string& slots = "8") {
  return absl::StrReplaceAll(R"(
clock: {start: "08:55", day_length: 24min}
map: {size: [100, 100]}
places:
  - {name: wings, at: [50, 47]}
  - {name: near, at: [35, 50], radius: 5}
  - {name: corner, at: [72, 72], radius: 2}
  - name: stage
    at: [50, 50]
    capacity: 1
    slots: {ring: SLOTS, radius: 5}
    event: {when: dance, reach: 25, invite: watch, willingness: WILL}
people:
  - {role: dancer, schedule: [{at: 9:00, go: stage, do: dance}, {at: 11:00, go: wings, do: sleep}]}
)",
                             {{"WILL", willingness}, {"SLOTS", slots}}) +
         people;
}

const char* const kIdlers =
    "  - {role: idler, count: 12, schedule: [{at: 0:00, go: near, do: idle}]}\n";

TEST(Shows, ARingGathersApplaudsAndGoesBackToItsDay) {
  Scene scene(theatre(kIdlers));
  std::map<world::NpcId, proto::Anchor> anchors;
  std::set<std::string> animations;
  std::vector<bool> announced;
  scene.on_tick = [&](const proto::Changes& changes) {
    for (const auto& each : changes.anchors) anchors[each.npc] = each.anchor;
    for (const auto& each : changes.place_events) announced.push_back(each.opened);
    for (const auto& each : changes.doings) {
      if (scene.activity(each.npc) != "watch") continue;
      animations.insert(scene.town.world().program.animations()[each.doing.animation]);
    }
  };
  scene.run_until("10:59");
  EXPECT_EQ(scene.count_doing("watch"), 8);
  EXPECT_EQ(scene.count_doing("idle"), 4);
  EXPECT_TRUE(animations.contains("applaud"));
  std::set<int> slots;
  for (const Scene::Entry& claim : scene.entries(Kind::kSlotClaimed)) {
    slots.insert(claim.slot);
    const glm::vec2 inward = nav::xz(kStage - *scene.position(claim.npc));
    EXPECT_NEAR(nav::xz_length(inward), 5, 0.3);
    const float heading = proto::heading_rad(anchors.at(claim.npc));
    EXPECT_GT(nav::xz_dot({std::cos(heading), std::sin(heading)}, inward), 4.5);
  }
  EXPECT_EQ(slots.size(), 8U);

  scene.run_until("12:00");
  EXPECT_EQ(announced, (std::vector<bool>{true, false}));
  EXPECT_EQ(scene.count_doing("idle"), 12);
  EXPECT_EQ(scene.entries(Kind::kSlotReleased).size(), 8U);
}

TEST(Shows, TheBusyTheSleepingAndThoseOutsideTheCircleAreNotAsked) {
  Scene scene(theatre(R"(
  - {role: busy, schedule: [{at: 0:00, go: near, do: idle, interruptible: false}]}
  - {role: asleep, schedule: [{at: 0:00, go: near, do: sleep}]}
  - {role: far, schedule: [{at: 0:00, go: corner, do: idle}]})"));
  scene.run_until("10:59");
  EXPECT_EQ(scene.town.counters().open_events, 1U);
  EXPECT_TRUE(scene.entries(Kind::kSlotClaimed).empty());
}

TEST(Shows, ThoseWhoComeOrWakeLaterAreAsked) {
  Scene scene(theatre(R"(
  - {role: waker, schedule: [{at: 0:00, go: near, do: sleep}, {at: 9:30, go: near, do: idle}]}
  - {role: comer, schedule: [{at: 0:00, go: corner, do: idle}, {at: 9:30, go: near, do: idle}]})"));
  scene.run_until("09:29");
  EXPECT_EQ(scene.town.counters().slots_held, 0U);
  scene.run_until("10:30");
  EXPECT_EQ(scene.count_doing("watch"), 2);
}

TEST(Shows, WillingnessIsDrawnOnceForEachNpcAndShow) {
  // Strollers cross the edge of reach again and again, which must not add to their chances.
  Scene scene(absl::StrReplaceAll(
      theatre("  - {role: a, count: 200, schedule: [{at: 0:00, go: near, do: stroll}]}", "0.25",
              "200"),
      {{"[35, 50], radius: 5", "[30, 50], radius: 12"}, {"radius: 5}", "radius: 20}"}}));
  scene.run_until("10:59");
  EXPECT_NEAR(scene.town.counters().slots_held, 50, 18);
}

TEST(Shows, ASpectatorWhoseDayCallsLeavesItsSlotToAnother) {
  Scene scene(theatre(R"(
  - {role: first, schedule: [{at: 0:00, go: near, do: idle}, {at: 10:00, go: near, do: stroll}]}
  - {role: second, schedule: [{at: 0:00, go: near, do: sleep}, {at: 9:30, go: near, do: idle}]})",
                      "1", "1"));
  scene.run_until("09:59");
  EXPECT_EQ(scene.activity(1), "watch");
  scene.run_until("10:50");
  EXPECT_EQ(scene.activity(1), "stroll");
  EXPECT_EQ(scene.activity(2), "watch");
}

TEST(Shows, IfTheDancerLeavesWhileTheyWalkOverTheyResumeTheirDays) {
  Scene scene(absl::StrReplaceAll(theatre(kIdlers), {{"at: 11:00", "at: 9:05"}}));
  scene.run_until("09:04:50");
  EXPECT_EQ(scene.town.counters().slots_held, 8U);
  EXPECT_EQ(scene.count_doing("watch"), 0);
  scene.run_until("09:40");
  EXPECT_EQ(scene.entries(Kind::kEventClosed).size(), 1U);
  EXPECT_EQ(scene.town.counters().slots_held, 0U);
  EXPECT_EQ(scene.count_doing("idle"), 12);
}

TEST(Shows, SettingTheClockAheadAndBackLeavesNoSlotHeld) {
  Scene scene(theatre(kIdlers));
  for (const auto& [time, day] : {std::pair{"15:00", 3}, {"08:00", 1}}) {
    scene.set_clock("09:30", 2);
    scene.run_until("10:30", 2);
    ASSERT_EQ(scene.count_doing("watch"), 8);
    int teleports = 0;
    scene.on_tick = [&](const proto::Changes& changes) {
      teleports += std::ranges::count(changes.anchors, true, &proto::AnchorChange::teleported);
    };
    scene.set_clock(time, day);
    scene.on_tick = nullptr;
    EXPECT_EQ(teleports, 9);
    EXPECT_EQ(scene.town.now(), moment(time, day));
    EXPECT_EQ(scene.activity(0), "sleep");
    EXPECT_EQ(scene.count_doing("idle"), 12);
    EXPECT_EQ(scene.town.counters().slots_held, 0U);
    EXPECT_EQ(scene.town.counters().open_events, 0U);
  }
}

TEST(SlowShows, AThousandShowsLeaveNothingBehind) {
  // The dancer naps on the stage, so a day of ten seconds holds a show.
  const auto world = world_from(absl::StrReplaceAll(
      theatre(kIdlers), {{"24min", "10s"}, {"go: wings", "go: stage"}, {"11:00", "21:00"}}));
  Simulation town(world, {.threads = 1});
  std::size_t heap_bytes_at_first = 0;
  for (int day = 1; day <= 1000; ++day) {
    while (town.now() < moment("20:00", day)) town.tick();
    ASSERT_EQ(town.counters().slots_held, 8U) << day;
    while (town.now() < moment("22:00", day)) town.tick();
    ASSERT_EQ(town.counters().slots_held + town.counters().open_events, 0U) << day;
    if (day == 100) heap_bytes_at_first = mallinfo2().uordblks;
  }
  EXPECT_EQ(town.counters().interest_enters, town.counters().interest_leaves);
  EXPECT_LT(mallinfo2().uordblks, heap_bytes_at_first + 8192);
}

// A brawler runs that tree from noon until 15:00, and six idlers are willing to watch.
std::string brawl(const std::string& tree) {
  return absl::StrReplaceAll(R"(
map: {size: [40, 40]}
clock: {start: "12:00"}
attributes: {n: {type: int, value: 0}}
places:
  - {name: ring, at: [20, 20], slots: {ring: 6, radius: 3}, event: {when: brawl, willingness: 1}}
  - {name: square, at: [20, 20], radius: 12}
  - {name: jail, at: [2, 2]}
templates: {brawl: TREE}
people:
  - {role: brawler, schedule: [{at: "12:00", go: ring, do: brawl}, {at: "15:00", go: jail, do: idle}]}
  - {role: idler, count: 6, schedule: [{at: "00:00", go: square, do: stroll}]})",
                             {{"TREE", tree}});
}

TEST(Shows, CloseWhenThePerformerWalksOffEndsOrFails) {
  for (const char* tree :
       {"[play: punch, wait: 20s, go: jail, end: success]", "[wait: 20s, go: jail, rest]",
        "[wait: 20s, end: success]", "[wait: 20s, set: $n = 1 / $n, rest]"}) {
    SCOPED_TRACE(tree);
    const auto world = world_from(brawl(tree));
    Scene scene(world);
    scene.run_ticks(380);
    EXPECT_EQ(scene.count_doing("watch"), 6);
    scene.run_ticks(120);
    EXPECT_EQ(scene.entries(Kind::kEventClosed).size(), 1U);
    EXPECT_EQ(scene.town.counters().slots_held, 0U);
    scene.run_ticks(600);
    EXPECT_EQ(scene.count_doing("stroll"), 6);
    EXPECT_EQ(scene.entries(Kind::kEventOpened).size(), 1U);
    EXPECT_EQ(first_difference(world, scene.town, {.ticks = 40}), "");
  }
}

TEST(Shows, AReloadDoesNotOpenTheShowOfAPerformerWhoHasLeft) {
  for (const char* tree : {"[go: jail, rest]", "[wait: 1s, end: success]"}) {
    Scene scene(brawl(tree));
    scene.run_ticks(600);
    Simulation reloaded(world_from(brawl(tree)), {.threads = 1}, scene.town);
    reloaded.tick();
    EXPECT_EQ(reloaded.counters().open_events, 0U) << tree;
  }
}

TEST(Shows, OpenAgainWhenThePerformerComesBack) {
  Scene scene(brawl("[wait: 5s, go: jail, go: post, rest]"));
  scene.run_ticks(1600);
  EXPECT_EQ(scene.entries(Kind::kEventOpened).size(), 2U);
  EXPECT_EQ(scene.entries(Kind::kEventClosed).size(), 1U);
  EXPECT_EQ(scene.count_doing("watch"), 6);
}

}  // namespace
}  // namespace townsfolk::sim
