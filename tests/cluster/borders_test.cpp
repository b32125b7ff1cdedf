// What NPCs perceive and do across a border. In each world here, the border is at x = 100.
#include <gmock/gmock.h>

#include <algorithm>
#include <glm/geometric.hpp>

#include "tests/cluster/federation.h"
#include "tests/sim/scene.h"

namespace townsfolk::sim {
namespace {

Federation two_districts(const std::string& rest) {
  return {
      world_from("seed: 3\nclock: {start: '08:00', day_length: 48min}\nmap: {size: [200, 40]}\n" +
                 rest),
      2};
}

int count_doing(const Federation& town, std::string_view activity) {
  int count = 0;
  for (const auto& district : town.districts) {
    district->visit_records(
        [&](const NpcRecord& npc) { count += npc.activity == activity ? 1 : 0; });
  }
  return count;
}

TEST(Layout, TheOuterDistrictsReachOnForEver) {
  const Layout layout{{0, 0}, {300, 200}, {3, 2}};
  EXPECT_EQ(layout.at({-500, 0, -500}), 0);
  EXPECT_EQ(layout.at({100, 0, 99}), 1);
  EXPECT_EQ(layout.at({900, 0, 900}), 5);
  EXPECT_FLOAT_EQ(layout.outside_m(0, {-500, 0, 90}), -10);
  EXPECT_FLOAT_EQ(layout.outside_m(0, {130, 0, 105}), 30);
  EXPECT_TRUE(layout.touch(0, 4));
  EXPECT_FALSE(layout.touch(0, 2));
}

TEST(Borders, ANeighbourIsToldOnlyWhatIsNearIt) {
  const Layout layout{{0, 0}, {900, 300}, {3, 1}};
  const BorderReport middle{.ghosts = {{1, {310, 0, 9}}, {2, {590, 0, 9}}},
                            .remote_events = {{.position = {400, 0, 9}, .reach_m = 100}}};
  const BorderReport west = share_of_report(middle, {layout, 0});
  const BorderReport east = share_of_report(middle, {layout, 2});
  ASSERT_EQ(west.ghosts.size(), 1);
  ASSERT_EQ(east.ghosts.size(), 1);
  EXPECT_EQ(west.ghosts[0].id, 1);
  EXPECT_EQ(east.ghosts[0].id, 2);
  EXPECT_EQ(west.remote_events.size(), 1);
  EXPECT_EQ(east.remote_events.size(), 0);
}

TEST(Borders, AWalkerTakesJustTheStepsThatItWouldInOneTown) {
  Federation town = two_districts(R"(
places: [{name: beat, route: [[20, 10], [180, 10], [180, 30], [20, 30]]}]
people: [{role: guard, speed: 4, schedule: [{at: 7:00, go: beat, do: patrol}]}])");
  Simulation whole(town.world, {.threads = 1});
  for (int tick = 0; tick < 4'000; ++tick) {
    town.tick();
    whole.tick();
    // A border splits a straight stretch in two, which rounds the position once more.
    ASSERT_LT(glm::distance(town.explain(0).position, whole.explain(0).position), 0.001F) << tick;
  }
  EXPECT_GE(town.crossings, 4);
}

TEST(Borders, NobodyIsHandedToADistrictThatIsSilentAndAllCatchUpAfter) {
  Federation town = two_districts(R"(
places: [{name: west, at: [20, 20], radius: 5}, {name: east, at: [180, 20], radius: 5}]
people: [{role: a, count: 10, speed: 4, schedule: [{at: 7:00, go: west, do: idle}, {at: 8:01, go: east, do: dance}]}])");
  town.open.reset();
  town.run(1'400);
  EXPECT_EQ(count_doing(town, "dance"), 10);
  EXPECT_EQ(town.districts[0]->border().npc_count(), 10);
  town.open.set();
  town.run(16);
  EXPECT_EQ(town.districts[1]->border().npc_count(), 10);
  EXPECT_EQ(count_doing(town, "dance"), 10);
}

// Each NPC belongs to the district of its own post, so the two meet as ghosts.
float nearest_approach_m(bool with_fringes) {
  Federation town = two_districts(R"(
places: [{name: west, at: [90, 20]}, {name: east, at: [110, 20]}]
people:
  - {role: a, schedule: [{at: 7:00, go: west, do: idle}]}
  - {role: a, schedule: [{at: 7:00, go: east, do: idle}]})");
  town.tells_of_fringes = with_fringes;
  town.run(20);
  for (const proto::NpcId npc : {0U, 1U}) {
    auto hold = std::make_shared<v1::Order>();
    hold->mutable_hold_npc()->set_npc_id(npc);
    hold->mutable_hold_npc()->set_lease_s(60);
    auto walk = std::make_shared<v1::Order>();
    walk->mutable_move_held_npc()->set_npc_id(npc);
    walk->mutable_move_held_npc()->mutable_to()->set_x(npc == 0 ? 110 : 90);
    walk->mutable_move_held_npc()->mutable_to()->set_z(20);
    town.commands[npc] = {proto::Order{0, hold}, proto::Order{0, walk}};
  }
  float least_m = 100;
  for (int tick = 0; tick < 400; ++tick) {
    town.tick();
    least_m = std::min(least_m, glm::distance(town.explain(0).position, town.explain(1).position));
  }
  EXPECT_EQ(town.crossings, 0);
  EXPECT_NEAR(town.explain(0).position.x, 110, 0.5);
  return least_m;
}

TEST(Borders, NpcsOfTwoDistrictsWalkRoundEachOther) {
  EXPECT_GT(nearest_approach_m(true), 1.8F * nav::kBodyRadiusM);
  EXPECT_LT(nearest_approach_m(false), nav::kBodyRadiusM);
}

constexpr const char* kNeighbours = R"(
minds: {roles: {a: {}}}
places: [{name: west, at: [98, 20]}, {name: east, at: [102, 20]}]
people:
  - {role: a, schedule: [{at: 7:00, go: west, do: idle, interruptible: false}]}
  - {role: a, schedule: [{at: 7:00, go: east, do: idle, interruptible: false}]})";

int count_notes(Federation& town, DistrictId district, std::string_view event, int ticks) {
  int count = 0;
  town.after_tick = [&] {
    count += std::ranges::count(town.districts[district]->notes(), event, &Note::event);
  };
  town.run(ticks);
  town.after_tick = nullptr;
  return count;
}

TEST(Borders, AStimulusIsPerceivedOnBothSidesOnce) {
  Federation town = two_districts(kNeighbours);
  town.run(20);
  v1::Order bang;
  bang.mutable_emit_stimulus()->set_name("bang");
  bang.mutable_emit_stimulus()->set_by_npc_id(0);
  ASSERT_EQ(town.order(0, bang).detail, "");
  EXPECT_EQ(count_notes(town, 1, "perceived", 40), 1);
}

TEST(Borders, AnNpcComesToKnowOneWhomItSeesOverTheBorder) {
  const auto memories_of_the_westerner = [](bool with_fringes) {
    Federation town = two_districts(kNeighbours);
    town.tells_of_fringes = with_fringes;
    town.run(400);
    EXPECT_EQ(town.crossings, 0);
    const v1::MindView mind = town.explain_modules(0).mind();
    return mind.memories_size();
  };
  EXPECT_GT(memories_of_the_westerner(true), 0);
  EXPECT_EQ(memories_of_the_westerner(false), 0);
}

TEST(Borders, TreesCountAndHearThoseOverTheBorder) {
  Federation town = two_districts(R"(
attributes: {heard: 0, company: 0}
templates:
  caller: [wait: 2s, emit: {event: hello, within: 10}, set: $company = npcs_near(10), wait: 1h]
  answer: [set: $heard = $heard + 1]
  listener: {wait: 1h, events: {event: hello, run: answer}}
places: [{name: west, at: [98, 20]}, {name: east, at: [102, 20]}]
people:
  - {role: a, schedule: [{at: 7:00, go: west, do: caller}]}
  - {role: a, schedule: [{at: 7:00, go: east, do: listener}]})");
  town.run(100);
  const auto attribute_in = [&](DistrictId district, std::string_view name) {
    double value = -1;
    town.districts[district]->visit_records([&](const NpcRecord& npc) {
      value = std::get<double>(
          std::ranges::find(npc.attributes, name, &NpcRecord::Attribute::name)->value);
    });
    return value;
  };
  EXPECT_EQ(attribute_in(0, "company"), 1);
  EXPECT_EQ(attribute_in(1, "heard"), 1);
}

TEST(Borders, AShowInvitesThoseOverTheBorderAndSendsThemBack) {
  Federation town = two_districts(R"(
places:
  - {name: stage, at: [95, 20], slots: {ring: 6, radius: 3}, event: {when: dance, reach: 45, willingness: 1}}
  - {name: green, at: [135, 20], radius: 3}
people:
  - {role: dancer, schedule: [{at: 7:00, go: stage, do: dance}, {at: 8:30, go: stage, do: idle}]}
  - {role: a, count: 10, schedule: [{at: 7:00, go: green, do: stroll}]})");
  town.run(1'000);
  EXPECT_EQ(count_doing(town, "watch"), 6);
  EXPECT_EQ(town.districts[0]->counters().slots_held, 6);
  EXPECT_EQ(town.districts[1]->border().npc_count(), 4);
  town.run(1'200);
  EXPECT_EQ(count_doing(town, "stroll"), 10);
  EXPECT_EQ(town.districts[1]->border().npc_count(), 10);
  EXPECT_LE(town.crossings, 20);
}

TEST(Borders, APlaceNeverHoldsMoreThanItsCapacityAndNobodyGoesToAndFro) {
  Federation town = two_districts(R"(
places:
  - {name: west, at: [40, 20], radius: 3}
  - {name: east, at: [160, 20], radius: 3}
  - {tags: stall, at: [30, 10], capacity: 2, radius: 2}
  - {tags: stall, at: [170, 10], capacity: 3, radius: 2}
people:
  - {role: a, count: 6, speed: 4, schedule: [{at: 7:00, go: west, do: idle}, {at: 8:01, go: stall, do: keep_stall}]}
  - {role: a, count: 2, speed: 4, schedule: [{at: 7:00, go: east, do: idle}, {at: 8:01, go: stall, do: keep_stall}]})");
  for (int tick = 0; tick < 2'500; ++tick) {
    town.tick();
    ASSERT_LE(count_doing(town, "keep_stall"), 5);
  }
  EXPECT_EQ(count_doing(town, "keep_stall"), 5);
  const int crossings = town.crossings;
  town.run(2'000);
  EXPECT_EQ(town.crossings, crossings);
}

TEST(Borders, DistrictsNeverGiveOutTheSameId) {
  Federation town = two_districts(kNeighbours);
  std::set<proto::NpcId> ids;
  v1::Order spawn;
  spawn.mutable_spawn_npc()->set_like("a");
  spawn.mutable_spawn_npc()->mutable_position()->set_z(20);
  for (int count = 0; count < 20; ++count) {
    spawn.mutable_spawn_npc()->mutable_position()->set_x(count % 3 == 0 ? 20 : 180);
    ids.insert(town.order(count % 2, spawn).done->npcs(0).npc_id());
    town.run(5);
  }
  EXPECT_EQ(ids.size(), 20);
  EXPECT_GT(town.crossings, 0);
}

}  // namespace
}  // namespace townsfolk::sim
