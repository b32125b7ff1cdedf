#include <gtest/gtest.h>

#include <set>

#include "tests/sim/scene.h"

namespace townsfolk::sim {
namespace {

using Kind = TraceEvent::Kind;

constexpr const char* kBenches = R"(
clock: {start: "07:59", day_length: 24min}
map: {size: [60, 60]}
places:
  - {name: hut, at: [10, 10], radius: 4}
  - {name: throne, tags: [seat], at: [20, 20], capacity: 1}
  - {name: bench, tags: [seat], at: [40, 20], capacity: 2, radius: 1}
people:
)";

TEST(Places, OfSixWhoWantOneSeatFiveWaitNearbyAndTakeTurns) {
  std::string text = kBenches;
  for (int hour = 9; hour < 15; ++hour) {
    text += "  - {role: a, home: hut, schedule: [{at: 8:00, go: throne, do: idle}, {at: ";
    text += std::to_string(hour) + ":00, go: home, do: sleep}]}\n";
  }
  Scene scene(text);
  scene.on_tick = [&](const auto&) { ASSERT_LE(scene.count_doing("idle"), 1); };
  scene.run_until("08:50");
  EXPECT_EQ(scene.town.counters().waiting_for_room, 5U);
  for (world::NpcId npc = 1; npc < 6; ++npc) {
    EXPECT_NEAR(nav::distance_between(*scene.position(npc), {20, 0, 20}), 3, 2);
  }
  scene.run_until("15:00");
  const auto sittings = scene.entries(Kind::kActivityStarted, "idle");
  ASSERT_EQ(sittings.size(), 6U);
  for (world::NpcId npc = 0; npc < 6; ++npc) {
    EXPECT_EQ(sittings[npc].npc, npc);
    EXPECT_LE(nav::distance_between(sittings[npc].position, {20, 0, 20}), 0.3);
  }
  EXPECT_EQ(scene.town.counters().waiting_for_room, 0U);
}

TEST(Places, ATagSendsEachToTheNearestWithRoom) {
  Scene scene(std::string(kBenches) + R"(
  - role: a
    count: 6
    home: hut
    schedule: [{at: 8:00, go: seat, do: idle}, {at: 20:00, go: home, do: sleep}])");
  scene.run_until("09:00");
  std::map<world::NpcId, std::string> seats;
  for (const auto& sitting : scene.entries(Kind::kActivityStarted, "idle")) {
    seats[sitting.npc] = scene.place_name(sitting);
  }
  EXPECT_EQ(seats, (decltype(seats){{0, "throne"}, {1, "bench"}, {2, "bench"}}));
  EXPECT_EQ(scene.town.counters().waiting_for_room, 3U);
}

TEST(Places, AChangeOfShiftHandsTheSeatStraightOn) {
  Scene scene(std::string(kBenches) + R"(
  - {role: day, home: hut, schedule: [{at: 8:00, go: seat, do: idle}, {at: 20:00, go: home, do: sleep}]}
  - {role: night, home: hut, schedule: [{at: 20:00, go: seat, do: idle}, {at: 8:00, go: home, do: sleep}]})");
  scene.run_until("09:00");
  const Scene::Entry relief = scene.entries(Kind::kActivityStarted, "idle").back();
  EXPECT_EQ(relief.npc, 0U);
  EXPECT_EQ(scene.place_name(relief), "throne");
}

TEST(Places, StrollersKeepOffAStage) {
  Scene scene(R"(
map: {size: [60, 60]}
places:
  - {name: plaza, at: [30, 30], radius: 20}
  - {name: stage, at: [30, 30], slots: {ring: 8, radius: 5}, event: {when: dance}}
people: [{role: a, count: 40, schedule: [{at: 0:00, go: plaza, do: stroll}]}])");
  int on_stage = 0;
  for (int sample = 0; sample < 100; ++sample) {
    scene.run_ticks(20);
    for (const auto& npc : scene.town.truth()) {
      on_stage += nav::distance_between(npc.position, {30, 0, 30}) < 4 ? 1 : 0;
    }
  }
  // Spread evenly, 160 of the 4,000 would be.
  EXPECT_LT(on_stage, 20);
}

TEST(Places, AThrongAtOnePointAllArrives) {
  Scene scene(R"(
clock: {start: "07:59", day_length: 24min}
map: {size: [60, 60]}
places: [{name: hut, at: [10, 10], indoors: true}, {name: well, at: [40, 40]}]
people:
  - {role: a, count: 60, home: hut, schedule: [{at: 8:00, go: well, do: idle}, {at: 11:00, go: home, do: sleep}]})");
  scene.run_until("10:59");
  EXPECT_EQ(scene.count_doing("idle"), 60);
  EXPECT_EQ(scene.town.counters().crowd.walking, 0U);
  scene.run_until("14:00");
  EXPECT_EQ(scene.town.counters().indoors, 60U);
}

TEST(Places, NpcsAppearAndVanishOnlyAtDoorsAndNeverCrossAWall) {
  const auto world = world_from(
      R"(
clock: {start: "07:59", day_length: 24min}
map: {file: bend.map, cell: 3}
places: [{name: hut, at: [2, 2], radius: 1.5, indoors: true}, {name: yard, at: [18, 3], radius: 3}]
people:
  - role: a
    count: 20
    home: hut
    schedule: [{at: 8:00, go: yard, do: stroll}, {at: 10:00, go: home, do: sleep}])",
      {{"bend.map", "type octile\nheight 4\nwidth 7\nmap\n...@...\n...@...\n...@...\n.......\n"}});
  Scene scene(world);
  std::map<world::NpcId, glm::vec3> outdoors;
  std::size_t at_door = 0;
  scene.on_tick = [&](const proto::Changes& changes) {
    for (const auto& gone : changes.disappeared) {
      EXPECT_LT(nav::distance_between(outdoors.at(gone.npc), {2, 0, 2}), 1.6);
    }
    for (const auto& come : changes.appeared) {
      EXPECT_LT(nav::distance_between(proto::position_after(come.anchor, 0), {2, 0, 2}), 1.6);
    }
    at_door += changes.appeared.size() + changes.disappeared.size();
    for (const auto& npc : scene.town.truth()) {
      outdoors[npc.npc] = npc.position;
      ASSERT_FALSE(npc.position.x > 8.8F && npc.position.x < 12.2F && npc.position.z < 9);
    }
  };
  scene.run_until("12:00");
  EXPECT_EQ(scene.entries(Kind::kActivityStarted, "stroll").size(), 20U);
  EXPECT_EQ(at_door, 40U);
}

TEST(Places, OneSentWhereNoWayLeadsSaysSoAndGoesOnWithItsDay) {
  Scene scene(world_from(R"(
clock: {start: "07:59", day_length: 24min}
map: {file: rooms.map, cell: 3}
places: [{name: hut, at: [2, 2]}, {name: vault, at: [13, 2], capacity: 1}]
people: [{role: a, home: hut, schedule: [{at: 8:00, go: vault, do: idle}, {at: 9:00, go: home, do: sleep}]}])",
                         {{"rooms.map", "type octile\nheight 1\nwidth 5\nmap\n..@..\n"}}));
  scene.run_until("09:10");
  EXPECT_EQ(scene.entries(Kind::kUnreachable).size(), 1U);
  EXPECT_EQ(scene.activity(0), "sleep");
}

}  // namespace
}  // namespace townsfolk::sim
