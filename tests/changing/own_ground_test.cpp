// What NPCs choose when a gate or their size makes their ground differ from the level's.
#include "tests/changing/walled_town.h"
#include "tests/changing/worlds.h"

namespace townsfolk::sim {
namespace {

// The yard is just west of the door, and `near` is just east of it. `far` is further west.
const std::string kTownAtDoor = R"(clock: {start: "07:55", day_length: 24min}
map: {file: wall.map, cell: 0.4}
templates:
  fetch: [go: well, rest]
  fetch_near: [go: near, rest]
  hide: [go_indoors]
places:
  - {name: yard, at: [17, 10], radius: 0.5}
  - {name: near, tags: [well], at: [23, 10], indoors: true}
  - {name: far, tags: [well], at: [7, 10], indoors: true}
)";
const std::string kShutDoor = "gates: [{name: door, at: [20, 10], width: 0.8, shut: true}]\n";

std::string one_who(const std::string& row, const std::string& keys = "") {
  return "people: [{role: a, " + keys +
         R"(schedule: [{at: "00:00", go: yard, do: idle}, {at: "08:00", )" + row + "}]}]\n";
}

float x_after_a_walk(const std::string& text, const std::vector<Opening>& openings) {
  Scene scene(world_from(text, wall_with(openings)));
  scene.run_ticks(600);
  return scene.town.pose_of(0).position.x;
}

TEST(OwnGround, RowsTreesAndOverridesTakeThePlaceThatIsNearestForThatBody) {
  const std::string alarm = "overrides: [{name: alarm, when: hour() >= 8, go: well, do: idle}]\n";
  for (const auto& [row, more] :
       std::vector<std::pair<std::string, std::string>>{{"go: well, do: idle", ""},
                                                        {"go: yard, do: fetch", ""},
                                                        {"go: yard, do: hide", ""},
                                                        {"go: yard, do: idle", alarm}}) {
    SCOPED_TRACE(row + more);
    const std::string town = kTownAtDoor + more;
    EXPECT_NEAR(x_after_a_walk(town + one_who(row), {kDoor}), 23, 1);
    // With the arch, there is a longer way round.
    for (const std::vector<Opening>& openings : {std::vector{kDoor}, std::vector{kDoor, kArch}}) {
      EXPECT_NEAR(x_after_a_walk(town + kShutDoor + one_who(row), openings), 7, 1);
      EXPECT_NEAR(x_after_a_walk(town + one_who(row, "radius: 0.6, "), openings), 7, 1);
    }
  }
}

TEST(OwnGround, AChildTakesThePlaceBeyondAGapThatOnlyItFits) {
  const Opening crack_by_yard{25, 1};
  const std::string row = "go: well, do: idle";
  EXPECT_NEAR(x_after_a_walk(kTownAtDoor + one_who(row), {crack_by_yard}), 7, 1);
  EXPECT_NEAR(x_after_a_walk(kTownAtDoor + one_who(row, "radius: 0.15, "), {crack_by_yard}), 23, 1);
}

TEST(OwnGround, AGateThatStopsATreeIsNamed) {
  Scene scene(world_from(kTownAtDoor + kShutDoor + one_who("go: yard, do: fetch_near"),
                         wall_with({kDoor})));
  scene.run_ticks(200);
  ASSERT_EQ(scene.notes("shut_out").size(), 1U);
  EXPECT_EQ(scene.notes("shut_out")[0].text("gate"), "door");
}

TEST(OwnGround, NobodyPassesAShutGateByGoingIndoors) {
  for (const std::string door_x : {"20", "20.2"}) {
    const std::string inn = fmt::format("  - {{name: inn, at: [{}, 10], indoors: true}}\n", door_x);
    Scene scene(world_from(fmt::format("{}{}{}", kTownAtDoor, inn, kShutDoor) + R"(people:
  - role: a
    schedule:
      - {at: "00:00", go: yard, do: idle}
      - {at: "08:00", go: inn, do: sleep}
      - {at: "08:30", go: near, do: idle})",
                           wall_with({kDoor})));
    scene.run_until("08:25");
    EXPECT_EQ(scene.position(0).has_value(), door_x != "20") << "a door behind the gate is locked";
    scene.run_until("09:00");
    EXPECT_LT(scene.town.pose_of(0).position.x, 20) << door_x;
  }
}

TEST(OwnGround, OneWhoIsIndoorsWhenAGateShutsOverTheDoorComesOutOnItsOwnSide) {
  for (const int x : {17, 23}) {
    Scene scene(world_from(fmt::format(R"(clock: {{start: "07:55", day_length: 24min}}
map: {{file: wall.map, cell: 0.4}}
gates: [{{name: door, at: [20, 10], width: 0.8, shut: hour() > 8.3}}]
places: [{{name: yard, at: [{}, 10]}}, {{name: inn, at: [20, 10], indoors: true}}]
people: [{{role: a, schedule: [{{at: "08:00", go: inn, do: sleep}}, {{at: "08:30", go: yard, do: idle}}]}}])",
                                       x),
                           wall_with({kDoor})));
    scene.run_until("09:00");
    EXPECT_EQ(scene.town.explain(0).status, "idle at yard") << x;
  }
}

TEST(OwnGround, InALargeCrowdEachStillTakesAPlaceThatItCanReach) {
  Scene scene(world_from(
      kTownAtDoor + kShutDoor + "director: {spawn_room: 10000}\n" + one_who("go: yard, do: fetch"),
      wall_with({kDoor})));
  scene.run_ticks(600);
  EXPECT_NEAR(scene.town.pose_of(0).position.x, 7, 1);
}

TEST(OwnGround, AShowInvitesByTheWalkThatEachWouldMake) {
  const std::string town = R"(clock: {start: "07:59"}
map: {file: wall.map, cell: 0.4}
places:
  - {name: stage, at: [25, 10], slots: {ring: 3, radius: 1.5}, event: {when: dance, willingness: 1}}
  - {name: outside, at: [16, 10], radius: 1}
  - {name: inside, at: [37, 10], radius: 1}
people:
  - {role: dancer, schedule: [{at: "07:00", go: stage, do: idle}, {at: "08:00", go: stage, do: dance}]}
  - {role: burgher, count: 3, schedule: [{at: "06:00", go: inside, do: idle}]}
  - {role: farmer, count: 3, schedule: [{at: "06:00", go: outside, do: idle}])";
  const auto watchers = [](const std::string& text) {
    Scene scene(world_from(text, wall_with({kDoor, kArch})));
    scene.run_ticks(600);
    std::vector<proto::NpcId> npcs;
    for (proto::NpcId npc = 0; npc < 7; ++npc) {
      if (scene.activity(npc) == "watch") npcs.push_back(npc);
    }
    return npcs;
  };
  EXPECT_THAT(watchers(town + "}\n"), ElementsAre(4, 5, 6));
  EXPECT_THAT(watchers(town + "}\n" + kShutDoor), ElementsAre(1, 2, 3));
  EXPECT_THAT(watchers(town + ", radius: 0.6}\n"), ElementsAre(1, 2, 3));
}

TEST(OwnGround, ASlotBehindAShutGateWaitsForItToOpen) {
  Scene scene(world_from(R"(map: {file: wall.map, cell: 0.4}
places:
  - {name: stage, at: [16, 10], slots: {ring: 4, radius: 7}, event: {when: dance, willingness: 1}}
  - {name: west, at: [5, 10], radius: 2}
people:
  - {role: dancer, schedule: [{at: "05:00", go: stage, do: idle}, {at: "06:01", go: stage, do: dance}]}
  - {role: farmer, count: 8, schedule: [{at: "05:00", go: west, do: idle}]}
)" + kShutDoor,
                         wall_with({kDoor})));
  scene.run_ticks(600);
  EXPECT_EQ(scene.entries(TraceEvent::Kind::kSlotClaimed).size(), 3U);
  scene.order(orders::set_gate("door", false));
  scene.run_ticks(600);
  EXPECT_EQ(scene.count_doing("watch"), 4);
}

TEST(OwnGround, CheckMeasuresWalksForEachSizeAndFindsAGateInAWall) {
  const auto problems = [](const std::string& keys) {
    return problems_of(kTownAtDoor + "people: [{role: a, " + keys + R"(schedule: [
        {at: "08:00", go: near, do: idle}, {at: "08:09", go: yard, do: idle}]}])",
                       wall_with({kDoor, kArch}));
  };
  EXPECT_EQ(problems(""), "");
  EXPECT_THAT(problems("radius: 0.6, "), HasSubstr("the walk from 'yard' to 'near' is"));
  EXPECT_THAT(problems_of(kTownAtDoor + one_who("go: far, do: idle") +
                              "gates: [{name: g, at: [18.5, 3], width: 3}]",
                          wall_with({kDoor})),
              HasSubstr("the gate 'g' is inside a wall"));
}

TEST(MainGround, IsChosenByItsKeyAndElseIsQuestioned) {
  const std::string map = "map: {file: wall.map, cell: 0.4";
  const std::string rest = R"(}
people: [{role: a, home: house, schedule: [{at: "00:00", go: home, do: idle}]}]
places:
  - {tags: [house], count: 5}
)";
  const auto houses_in_east = [](const std::string& text) {
    const auto world = world_from(text, wall_with({}));
    return std::ranges::count_if(std::span(world->places).first(5), [](const world::Place& place) {
      return place.ground.position.x > 20;
    });
  };
  EXPECT_THAT(problems_of(map + rest, wall_with({})),
              HasSubstr("give one of these points as 'main'"));
  EXPECT_THAT(problems_of(map + ", main: [20, 10]" + rest, wall_with({})),
              HasSubstr("'main' is off the ground"));
  for (const int x : {5, 35}) {
    const std::string chosen = fmt::format("{}, main: [{}, 10]{}", map, x, rest);
    EXPECT_EQ(problems_of(chosen, wall_with({})), "");
    EXPECT_EQ(houses_in_east(chosen), x > 20 ? 5 : 0);
  }
  const std::string in_east = "  - {name: well, at: [35, 2]}\n";
  const std::string in_west = "  - {name: well, at: [5, 2]}\n";
  const bool east_is_main = houses_in_east(map + rest) > 0;
  EXPECT_EQ(problems_of(map + rest + (east_is_main ? in_east : in_west), wall_with({})), "");
  EXPECT_THAT(problems_of(map + rest + (east_is_main ? in_west : in_east), wall_with({})),
              HasSubstr("'main'"));
}

TEST(MainGround, OneWhomAnEditLeavesOutsideItIsPutAtItsPlace) {
  const auto town_at = [](int x) {
    return fmt::format(R"(map: {{file: wall.map, cell: 0.4, main: [{0}, 10]}}
places: [{{name: inn, at: [{0}, 10]}}]
people: [{{role: a, schedule: [{{at: "00:00", go: inn, do: idle}}]}}])",
                       x);
  };
  const auto world = world_from(town_at(5), wall_with({}));
  Scene scene(world);
  scene.run_ticks(5);
  const Simulation reloaded(world_from(town_at(35), wall_with({}), world), {.threads = 1},
                            scene.town);
  EXPECT_EQ(reloaded.explain(0).status, "idle at inn");
  EXPECT_NEAR(reloaded.pose_of(0).position.x, 35, 1);
}

}  // namespace
}  // namespace townsfolk::sim
