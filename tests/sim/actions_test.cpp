#include <gmock/gmock.h>

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>
#include <set>

#include "tests/scene/round_trip.h"
#include "tests/sim/scene.h"

namespace townsfolk::sim {
namespace {

using testing::ElementsAre;

// A role at a place, with that tree, from midnight on.
std::string actor(const std::string& place, const std::string& tree, int count = 1) {
  return "  - {role: r" + tree + ", count: " + std::to_string(count) +
         ", schedule: [{at: 0:00, go: " + place + ", do: " + tree + "}]}\n";
}

std::string yard(const std::string& rest) {
  return R"(
map: {size: [60, 60]}
greeting: {range: 0}
places:
  - {name: yard, at: [10, 10], radius: 3, slots: {ring: 2, radius: 2}}
  - {name: gate, at: [50, 10]}
  - {name: near-well, tags: [well], at: [20, 10]}
  - {name: far-well, tags: [well], at: [10, 50]}
)" + rest;
}

// Every line and cue of so many ticks, as "npc: text".
std::vector<std::string> overhear(Scene& scene, int ticks,
                                  const std::vector<proto::Command>& commands = {}) {
  std::vector<std::string> heard;
  for (int i = 0; i < ticks; ++i) {
    for (const proto::NpcEvent& event : scene.tick(commands).npc_events) {
      heard.push_back(std::to_string(event.npc) +
                      (event.kind == proto::NpcEvent::Kind::kCue ? " cues " : ": ") + event.text);
    }
  }
  return heard;
}

TEST(TreeActions, GoFindsTheNearestPlaceWithATag) {
  Scene scene(
      yard("templates: {fetch: [go: well, say: here, rest]}\npeople:\n" + actor("yard", "fetch")));
  EXPECT_THAT(overhear(scene, 400), ElementsAre("0: here"));
  EXPECT_LT(glm::distance(*scene.position(0), {20, 0, 10}), 0.5F);
}

TEST(TreeActions, SlotsGoToTheFirstAndAreFreedWithTheRow) {
  Scene scene(yard(R"(
templates: {sit: [{selector: [[claim_slot, go: post, say: seated], say: full]}, rest]}
people: [{role: r, count: 3, schedule: [{at: 0:00, go: yard, do: sit}, {at: 12:00, go: gate, do: idle}]}])"));
  EXPECT_THAT(overhear(scene, 200),
              testing::UnorderedElementsAre("0: seated", "1: seated", "2: full"));
  EXPECT_NEAR(glm::distance(*scene.position(0), *scene.position(1)), 4, 1.2);
  EXPECT_EQ(scene.town.counters().slots_held, 2U);
  scene.set_clock("13:00", 1);
  EXPECT_EQ(scene.town.counters().slots_held, 0U);
}

TEST(TreeActions, AShowLeavesAClaimedSlotAlone) {
  Scene scene(R"(
map: {size: [30, 30]}
clock: {start: 6:00}
places:
  - {name: stage, at: [10, 10], radius: 1, slots: {ring: 2, radius: 3}, event: {when: dance, willingness: 1}}
  - {name: gate, at: [20, 10], radius: 2}
templates: {sit: [claim_slot, rest]}
people:
  - {role: dancer, schedule: [{at: 6:01, go: stage, do: dance}, {at: 6:20, go: gate, do: sleep}]}
)" + actor("stage", "sit") +
              actor("gate", "idle", 3));
  scene.run_until("06:19");
  EXPECT_EQ(scene.count_doing("watch"), 1);
  scene.run_until("06:22");
  EXPECT_EQ(scene.town.counters().slots_held, 1U);
  EXPECT_EQ(scene.entries(TraceEvent::Kind::kActivityStarted, "sit").size(), 1U);
}

TEST(TreeActions, EventsReachThoseWithinRangeOnTheNextTick) {
  Scene scene(yard(R"(
methods: {Heard: cue}
templates:
  ring: [wait: 1s, emit: {event: bell, within: 15, value: 7}, rest]
  listen: [receive: bell, say: ding, rest]
  react: {rest: , events: {event: bell, run: answer}}
  answer: {parameters: {arg0: 0}, tree: {call: 'Heard($arg0, "x", [true], {a = 1})'}}
people:
)" + actor("yard", "ring") +
                   actor("near-well", "listen") + actor("gate", "listen") +
                   actor("yard", "react")));
  EXPECT_THAT(overhear(scene, 21), ElementsAre());
  EXPECT_THAT(overhear(scene, 1),
              ElementsAre("1: ding", R"(3 cues Heard [7.0,"x",[true],{"a":1}])"));
  const std::uint64_t ticks = scene.town.counters().tree_ticks;
  EXPECT_THAT(overhear(scene, 50), ElementsAre());
  EXPECT_EQ(scene.town.counters().tree_ticks, ticks);
}

TEST(TreeActions, TreesCountWhoIsNear) {
  Scene scene(yard(R"(
methods: {Near: cue}
templates: {count: [call: 'Near(npcs_near(7), npcs_near(20), npcs_near(100), players_near(10))', rest]}
people:
)" + actor("yard", "count") +
                   actor("yard", "idle", 2) + actor("near-well", "idle") + actor("gate", "idle")));
  EXPECT_THAT(overhear(scene, 2,
                       {proto::PlaceAvatar{.avatar = 1, .position = {12, 0, 12}},
                        proto::PlaceAvatar{.avatar = 2, .position = {12, 0, 12}, .spectator = true},
                        proto::PlaceAvatar{.avatar = 3, .position = {40, 0, 40}}}),
              ElementsAre("0 cues Near [2,3,4,1]"));
}

TEST(TreeActions, AttributesOutlastRowsAndReloadsAndTheTownHasItsOwn) {
  const std::string rules = R"(
methods: {Tell: cue}
templates:
  earn: [set: $coins = $coins + 2, set: $town.coins = $town.coins + 5, call: 'Tell($coins, $town.coins)', rest]
people: [{role: r, schedule: [{at: 0:00, go: yard, do: earn}, {at: 6:01, go: yard, do: earn}]}]
clock: {start: 6:00}
)";
  Scene scene(yard(rules + "attributes: {coins: {type: int, value: 1}}"));
  EXPECT_THAT(overhear(scene, 100), ElementsAre("0 cues Tell [3,6]", "0 cues Tell [5,11]"));
  Simulation reloaded(world_from(yard(rules + "attributes: {age: 30, coins: {type: int}}")),
                      {.threads = 1}, scene.town);
  EXPECT_EQ(reloaded.tick().npc_events.at(0).text, "Tell [7,16]");
}

TEST(TreeActions, ARunawayTreeFailsAloneAndIsReported) {
  std::vector<std::string> warnings;
  Scene scene(world_from(yard(R"(
templates:
  spin: {repeat: succeed, count: -1}
  talk: [log: before, wait: 1s, say: fine, rest]
people:
)" + actor("yard", "spin", 2) +
                              actor("yard", "talk"))),
              {.threads = 1, .warn = [&](const std::string& line) { warnings.push_back(line); }});
  EXPECT_THAT(overhear(scene, 40), ElementsAre("2: fine"));
  EXPECT_EQ(scene.town.counters().tree_faults, 2U);
  EXPECT_EQ(scene.entries(TraceEvent::Kind::kTreeFailed, "spin").size(), 2U);
  EXPECT_EQ(scene.entries(TraceEvent::Kind::kLogged, "talk").size(), 1U);
  EXPECT_THAT(warnings, ElementsAre(testing::ContainsRegex(
                            ":9: warning: the template 'spin' failed for NPC 0: .*10000 steps")));
}

TEST(TreeActions, ThreadsDoNotChangeWhatChatteringTreesDo) {
  const auto world = world_from(R"(
map: {size: [100, 100]}
places: [{name: square, at: [50, 50], radius: 45, slots: {ring: 20, radius: 8}}]
attributes: {seen: 0}
templates:
  chatter:
    loop:
      - parallel: [receive: hey, wait: [50ms, 400ms]]
        succeed_on: one
      - set: $seen = $seen + npcs_near(6)
      - set: $town.seen = $town.seen + $seen
      - choose: [emit: [hey, 3], claim_slot, release_slot]
people:
)" + actor("square", "chatter", 600));
  const auto hash_with = [&](int threads) {
    Scene scene(world, {.threads = threads});
    scene.run_ticks(30);
    EXPECT_GT(scene.entries(TraceEvent::Kind::kSlotReleased).size(), 5U);
    return scene.town.state_hash();
  };
  EXPECT_EQ(hash_with(1), hash_with(4));
}

TEST(WorkshopExample, TheSmithCallsAndTwoApprenticesFetchWater) {
  const world::LoadResult loaded = world::load_world("examples/workshop/world.yaml");
  ASSERT_EQ(loaded.diagnostics.text(), "");
  Scene scene(loaded.world);
  const std::vector<std::string> heard = overhear(scene, 1500);
  EXPECT_THAT(heard, testing::Contains("0: Water!"));
  EXPECT_THAT(heard, testing::Contains(testing::EndsWith("cues Sparks [3]")));
  std::set<char> answered;
  for (const std::string& line : heard) {
    if (line.ends_with(": Coming!")) answered.insert(line[0]);
  }
  EXPECT_EQ(answered.size(), 2U);
}

TEST(TreeActions, FaceTakesDegreesFromXTowardsZ) {
  Scene scene(
      yard("templates: {east: [face: 0, rest], south: [face: 90, rest], "
           "slant: [face: '135', rest]}\npeople:\n" +
           actor("gate", "east") + actor("near-well", "south") + actor("far-well", "slant")));
  std::map<proto::NpcId, double> degrees;
  const auto note = [&](const auto& shown) {
    degrees[shown.npc] = std::round(glm::degrees(proto::heading_rad(shown.anchor)));
  };
  scene.on_tick = [&](const proto::Changes& changes) {
    std::ranges::for_each(changes.appeared, note);
    std::ranges::for_each(changes.anchors, note);
  };
  scene.run_ticks(40);
  EXPECT_EQ(degrees, (decltype(degrees){{0, 0}, {1, 90}, {2, 135}}));
}

TEST(TreeActions, AFailedTreeIsNotReportedAsRunning) {
  const auto world = world_from(yard(R"(
clock: {start: "07:59", day_length: 24min}
attributes: {n: {type: int, value: 0}}
templates: {sell: [play: sell, set: $n = 1 / $n, rest]}
people: [{role: a, schedule: [{at: 7:00, go: gate, do: sell}, {at: 8:05, go: gate, do: idle}]}])"));
  Scene scene(world);
  scene.run_ticks(2);
  EXPECT_EQ(scene.activity(0), "");
  EXPECT_EQ(scene.town.counters().npcs_by_activity[0], 1U);
  EXPECT_EQ(scene.town.truth().at(0).activity, 0);
  EXPECT_EQ(scene.town.truth().at(0).animation, 0);
  EXPECT_THAT(scene.town.explain(0).decisions.back().text, testing::HasSubstr("sell failed"));
  const Simulation restored(world, {.threads = 1}, save_of(scene.town));
  EXPECT_EQ(restored.explain(0).status, "doing nothing: the template sell failed");
  scene.run_until("08:06");
  EXPECT_EQ(scene.town.explain(0).status, "idle at gate");
  EXPECT_EQ(scene.entries(TraceEvent::Kind::kActivityEnded, "sell").size(), 1U);
}

}  // namespace
}  // namespace townsfolk::sim
