#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include <set>

#include "tests/scene/round_trip.h"
#include "tests/sim/scene.h"

namespace townsfolk::sim {
namespace {

using Kind = TraceEvent::Kind;

// A game minute is a real second, in which an NPC walks about 1.3 m.
std::string watchman(const std::string& rows, const std::string& start, int count = 1) {
  return absl::StrReplaceAll(R"(
clock: {start: START, day_length: 24min, weekday: friday}
map: {size: [200, 40]}
places:
  - {name: hut, at: [10, 20], radius: 3, indoors: true}
  - {name: gate, at: [20, 20], radius: 5}
  - {name: far, at: [150, 20]}
  - {name: wall, route: [[20, 5], [120, 5], [120, 35], [20, 35]]}
people: [{role: guard, count: COUNT, home: hut, schedule: [ROWS]}])",
                             {{"START", start}, {"ROWS", rows}, {"COUNT", std::to_string(count)}});
}

const char* const kNightShift = "{at: 22:00, go: gate, do: idle}, {at: 4:00, go: home, do: sleep}";

TEST(Schedules, ANightShiftRunsAcrossMidnight) {
  Scene scene(watchman(kNightShift, "21:00"));
  scene.run_until("21:59:50");
  EXPECT_EQ(scene.activity(0), "sleep");
  EXPECT_FALSE(scene.position(0));
  scene.run_until("22:00");
  EXPECT_NE(scene.activity(0), "sleep");
  EXPECT_TRUE(scene.position(0));
  for (const char* time : {"00:00", "03:59"}) {
    scene.run_until(time, 2);
    EXPECT_EQ(scene.activity(0), "idle") << time;
  }
  scene.run_until("04:00", 2);
  EXPECT_EQ(scene.activity(0), "");
}

TEST(Schedules, EveryoneStartsAtThePlaceOfTheCurrentRow) {
  for (const char* start : {"22:00", "00:00", "03:59"}) {
    Scene scene(watchman(kNightShift, start, 5));
    EXPECT_EQ(scene.count_doing("idle"), 5) << start;
    EXPECT_LE(nav::distance_between(*scene.position(4), {20, 0, 20}), 5);
  }
  EXPECT_EQ(Scene(watchman(kNightShift, "04:00", 5)).count_doing("sleep"), 5);
}

TEST(Schedules, Day1000IsWalkedLikeDayOne) {
  std::vector<proto::Tick> walk_ticks;
  for (const std::int64_t day : {1, 3, 1000}) {
    Scene scene(
        watchman("{at: 8:00, go: far, do: idle}, {at: 20:00, go: home, do: sleep}", "0:00"));
    scene.set_clock("07:59", day);
    scene.run_until("08:01", day);
    const proto::Tick start = scene.town.current_tick();
    for (glm::vec3 last = *scene.position(0); scene.activity(0) != "idle";) {
      scene.tick();
      ASSERT_LT(nav::distance_between(std::exchange(last, *scene.position(0)), *scene.position(0)),
                0.08);
      ASSERT_LT(scene.town.now(), moment("12:00", day));
    }
    walk_ticks.push_back(scene.town.current_tick() - start);
  }
  EXPECT_EQ(walk_ticks[1], walk_ticks[0]);
  EXPECT_EQ(walk_ticks[2], walk_ticks[0]);
}

TEST(Schedules, ARowThatEndsOnTheWayGivesWayToTheNext) {
  Scene scene(
      watchman("{at: 8:00, go: far, do: idle}, {at: 8:20, go: gate, do: stroll}, "
               "{at: 20:00, go: home, do: sleep}",
               "7:59"));
  scene.run_until("09:00");
  EXPECT_EQ(scene.activity(0), "stroll");
  EXPECT_TRUE(scene.entries(Kind::kActivityStarted, "idle").empty());
  ASSERT_EQ(scene.entries(Kind::kRowMissed).size(), 1U);
  EXPECT_EQ(scene.place_name(scene.entries(Kind::kRowMissed)[0]), "far");
}

TEST(Schedules, ASpreadKeepsATownFromRisingInOneTick) {
  Scene scene(watchman(
      "{at: 6:00, spread: 1h, go: gate, do: idle}, {at: 20:00, go: home, do: sleep}", "5:59", 50));
  scene.run_until("07:01");
  std::set<proto::Tick> ticks;
  for (const Scene::Entry& rising : scene.entries(Kind::kActivityEnded, "sleep")) {
    EXPECT_GE(rising.at, moment("06:00"));
    ticks.insert(rising.tick);
  }
  EXPECT_EQ(scene.count_doing("sleep"), 0);
  EXPECT_GT(ticks.size(), 40U);
}

TEST(Schedules, ARowKeepsToItsDays) {
  Scene scene(
      watchman("{at: 8:00, days: weekdays, go: gate, do: idle}, "
               "{at: 20:00, go: home, do: sleep}",
               "12:00"));
  const std::vector<std::string> from_friday = {"idle", "sleep", "sleep", "idle"};
  for (int day = 1; day <= 4; ++day) {
    scene.run_until("12:00", day);
    EXPECT_EQ(scene.activity(0), from_friday[day - 1]) << day;
  }
}

TEST(Schedules, ArriveByIsKeptFromBedAndFromAnywhereOnAPatrol) {
  for (const std::string before : {"go: home, do: sleep", "go: wall, do: patrol"}) {
    for (const char* seed : {"1", "2", "3"}) {
      Scene scene(
          watchman("{at: 0:00, " + before + "}, {arrive_by: 9:00, go: far, do: idle}", "3:00") +
          "\nseed: " + seed);
      scene.run_until("09:00");
      const auto arrivals = scene.entries(Kind::kActivityStarted, "idle");
      ASSERT_EQ(arrivals.size(), 1U) << before;
      EXPECT_GT(arrivals[0].at, moment("08:35"));
      EXPECT_EQ(arrivals[0].late_s, 0);
    }
  }
}

TEST(Schedules, OneWhoCannotMakeItIsCountedLate) {
  Scene scene(
      watchman("{at: 0:00, go: home, do: sleep}, {arrive_by: 9:00, go: far, do: idle}", "8:30"));
  scene.run_until("12:00");
  const Scene::Entry arrival = scene.entries(Kind::kActivityStarted, "idle").at(0);
  EXPECT_EQ(arrival.late_s, arrival.at.time_s() - 9 * 3600);
  EXPECT_GT(arrival.late_s, 3000);
}

TEST(Schedules, ASmallCorrectionOfTheClockMovesNobody) {
  Scene scene(watchman(kNightShift, "21:58"));
  scene.tick();
  scene.set_clock("22:01", 1);
  EXPECT_EQ(scene.activity(0), "");
  EXPECT_LT(nav::distance_between(*scene.position(0), {10, 0, 20}), 0.2);
}

TEST(Schedules, APatrolGoesRoundItsLoopInTheSameTimeWatchedOrNot) {
  std::vector<double> lap_ticks;
  for (const float view_m : {200.0F, 50.0F, 0.0F}) {
    Scene scene(world_from(watchman("{at: 0:00, go: wall, do: patrol}", "1:00")),
                {.threads = 1, .full_detail_npcs_max = 0});
    const glm::vec3 start = *scene.position(0);
    scene.tick({proto::PlaceAvatar{.avatar = 1, .position = {20, 0, 20}, .view_range_m = view_m}});
    float furthest_m = 0;
    for (float away_m = 0; furthest_m < 100 || away_m > 1.5F; scene.tick()) {
      away_m = nav::distance_between(start, *scene.position(0));
      furthest_m = std::max(furthest_m, away_m);
      ASSERT_LT(scene.town.current_tick(), 6000);
    }
    lap_ticks.push_back(static_cast<double>(scene.town.current_tick()));
  }
  EXPECT_NEAR(lap_ticks[1] / lap_ticks[0], 1, 0.02);
  EXPECT_NEAR(lap_ticks[2] / lap_ticks[0], 1, 0.02);
}

TEST(Schedules, ATimePastMidnightBelongsToTheDayThatNamesIt) {
  // Day 1 is a Friday, and the sun is up from 06:00 to 20:00. Each row is for the night to Sunday.
  for (const char* when :
       {"at: '24:00', days: sat", "at: sunset+5h, days: sat", "at: sunrise-7h, days: sun",
        "arrive_by: '24:00', days: sat", "arrive_by: '00:10', spread: 1h, days: sun",
        "at: '23:59', spread: 1h, days: sat"}) {
    const auto world = world_from(
        watchman(std::string("{") + when + ", go: gate, do: idle}, {at: 4:00, go: home, do: sleep}",
                 "12:00"));
    Scene scene(world);
    for (int day = 2; day <= 8; ++day) {
      scene.set_clock("02:00", day);
      EXPECT_EQ(first_difference(world, scene.town, {.ticks = 2}), "");
      EXPECT_EQ(scene.activity(0), day == 3 ? "idle" : "sleep") << when << ", on day " << day;
    }
  }
}

TEST(Schedules, RowsClashOnTheDayOnWhichTheyFall) {
  const auto with_midnight_of = [](const std::string& day) {
    return watchman("{at: '24:00', days: sun, go: gate, do: idle}, {at: '00:00', days: " + day +
                        ", go: home, do: sleep}",
                    "12:00");
  };
  EXPECT_NO_THROW(world_from(with_midnight_of("sun")));
  EXPECT_THAT(
      [&] { world_from(with_midnight_of("mon")); },
      testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("both at 00:00:00 on monday")));
}

TEST(Schedules, AStimulusAtFridaysMidnightHappensAsSaturdayBegins) {
  Scene scene(R"(
clock: {start: "23:59", day_length: 24s, weekday: thursday}
map: {size: [20, 20]}
places: [{name: tower, at: [5, 5]}]
people: [{role: a, schedule: [{at: 0:00, go: tower, do: idle}]}]
minds:
  roles: {a: {faculties: [senses]}}
  stimuli: {chime: {happens: {at: "24:00", days: fri, place: tower}}})");
  scene.run_until("23:00", 2);
  EXPECT_EQ(scene.measure("stimuli_total"), 0);
  scene.run_until("01:00", 3);
  EXPECT_EQ(scene.measure("stimuli_total"), 1);
}

}  // namespace
}  // namespace townsfolk::sim
