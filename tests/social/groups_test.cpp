// How groups walk. In towns as small as these, everyone moves in full detail.
#include <cmath>

#include "tests/social/worlds.h"

namespace townsfolk::sim {
namespace {

const std::string kStreet = kClock + R"(map: {size: [100, 40]}
places: [{name: west, at: [8, 20], radius: 2}, {name: east, at: [92, 20], radius: 2}]
)";
const std::string kGoEast =
    "schedule: [{at: 6:00, go: west, do: idle}, {at: 8:00, go: east, do: dance}]";

std::string family(const std::string& rest = kGoEast) {
  return "groups: [{name: family, people: [{role: father}, {role: mother}, {role: child, count: 2, "
         "radius: 0.18, speed: 1.1}], " +
         rest + "}]\n";
}

float spread_m(const Simulation& town, const Ids& npcs) {
  float most_m = 0;
  for (const proto::NpcId one : npcs) {
    for (const proto::NpcId other : npcs) most_m = std::max(most_m, apart_m(town, one, other));
  }
  return most_m;
}

bool run_past(Scene& scene, proto::NpcId npc, float x) {
  return run_to(scene, 120, [&] { return spot_of(scene.town, npc).x > x; });
}

TEST(Pairs, WalkAsRecordedOnesDo) {
  Scene alone(kStreet + "people: [{role: a, speed: 1.3, " + kGoEast + "}]");
  ASSERT_TRUE(run_past(alone, 0, 20));
  const proto::Tick start = alone.town.current_tick();
  ASSERT_TRUE(run_past(alone, 0, 80));
  const auto ticks_alone = static_cast<double>(alone.town.current_tick() - start);

  Scene scene(kStreet + "groups: [{name: pair, people: [{role: a, count: 2, speed: 1.3}], " +
              kGoEast + "}]");
  scene.tick({proto::PlaceAvatar{
      .avatar = 1, .position = {50, 0, 2}, .view_range_m = 60, .spectator = true}});
  ASSERT_TRUE(run_past(scene, 0, 20));
  std::vector<float> gaps_m;
  double abreast = 0;
  scene.on_tick = [&](const proto::Changes&) {
    const glm::vec2 gap = spot_of(scene.town, 1) - spot_of(scene.town, 0);
    gaps_m.push_back(glm::length(gap));
    abreast += std::abs(gap.x) <= 0.5F * glm::length(gap) ? 1 : 0;
  };
  ASSERT_TRUE(run_past(scene, 0, 80));
  const auto ticks = static_cast<double>(gaps_m.size());
  std::ranges::sort(gaps_m);
  EXPECT_THAT(gaps_m[gaps_m.size() / 2], AllOf(testing::Ge(0.65F), testing::Le(0.9F)));
  EXPECT_GE(abreast / ticks, 0.64);
  EXPECT_NEAR(1 - ticks_alone / ticks, 0.11, 0.03);
}

TEST(Groups, AFamilyPassesANarrowDoorAndFormsUpAgain) {
  Scene scene(world_from(kLevel +
                             "places: [{name: west, at: [5, 10.5], radius: 2}, {name: east, at: "
                             "[65, 10.5], radius: 2}]\n" +
                             family(),
                         level(70, 21, [](int x, int z) { return x == 25 && z != 10; })));
  ASSERT_TRUE(run_past(scene, 0, 45));
  EXPECT_LT(spread_m(scene.town, {0, 1, 2, 3}), 3);
  EXPECT_EQ(scene.measure("npcs_in_formation"), 4);
  const glm::vec2 gap = spot_of(scene.town, 1) - spot_of(scene.town, 0);
  EXPECT_LT(std::abs(gap.x), std::abs(gap.y)) << "The parents are abreast again.";
  EXPECT_TRUE(run_to(scene, 40, [&] { return scene.count_doing("dance") == 4; }));
}

TEST(Groups, AColumnKeepsItsOrderRoundCorners) {
  // The street is 6 m wide. It goes along +x, then along +z, and then along +x again.
  const auto is_wall = [](int x, int z) {
    return !((z < 6 && x < 36) || (x >= 30 && x < 36) || (z >= 24 && x >= 30));
  };
  Scene scene(world_from(
      kLevel +
          R"(places: [{name: west, at: [5, 3], radius: 2.5}, {name: east, at: [70, 27], radius: 2.5}]
groups: [{name: mourners, formation: {column: 2}, pace: 0.7, people: [{role: a, count: 8}], )" +
          kGoEast + "}]",
      level(76, 30, is_wall)));
  // The ticks at which each passes the middle of each stretch.
  std::array<std::array<proto::Tick, 8>, 3> passed{};
  scene.on_tick = [&](const proto::Changes& changes) {
    for (proto::NpcId npc = 0; npc < 8; ++npc) {
      const glm::vec2 at = spot_of(scene.town, npc);
      const std::array is_past = {at.x > 25, at.y > 15, at.x > 45};
      for (std::size_t line = 0; line < passed.size(); ++line) {
        if (is_past.at(line) && passed.at(line).at(npc) == 0)
          passed.at(line).at(npc) = changes.tick;
      }
    }
  };
  ASSERT_TRUE(run_to(scene, 200, [&] { return scene.count_doing("dance") == 8; }));
  for (const std::array<proto::Tick, 8>& ticks : passed) {
    SCOPED_TRACE(testing::PrintToString(ticks));
    for (std::size_t row = 2; row < 8; row += 2) {
      EXPECT_LT(std::max(ticks.at(row - 2), ticks.at(row - 1)),
                std::min(ticks.at(row), ticks.at(row + 1)));
    }
    EXPECT_LT(ticks[7] - ticks[0], 200);
  }
}

TEST(Groups, OneWithArriveByIsOnTime) {
  Scene scene(kStreet + family("pace: 0.8, schedule: [{at: 6:00, go: west, do: idle}, "
                               "{arrive_by: 11:00, go: east, do: dance}]"));
  scene.run_until("08:30");
  EXPECT_EQ(scene.count_doing("idle"), 4);
  scene.run_until("11:00");
  for (proto::NpcId npc = 0; npc < 4; ++npc) EXPECT_LT(away_m(scene.town, npc, {92, 20}), 3) << npc;
  scene.run_until("11:10");
  EXPECT_EQ(scene.count_doing("dance"), 4);
  for (const Scene::Entry& entry : scene.entries(Kind::kActivityStarted, "dance")) {
    EXPECT_EQ(entry.late_s, 0) << entry.npc;
  }
}

TEST(Groups, AHeldMemberDropsOutAndCatchesUp) {
  for (const proto::NpcId held : {0U, 1U}) {
    SCOPED_TRACE(held);
    Scene scene(kStreet + family());
    ASSERT_TRUE(run_past(scene, 0, 20));
    orders::carry_out(scene, orders::hold(held, 60));
    scene.run_ticks(160);
    EXPECT_GT(apart_m(scene.town, held, 2), 5);
    EXPECT_LT(spread_m(scene.town, {1 - held, 2, 3}), 3);
    orders::carry_out(scene, orders::release(held));
    ASSERT_TRUE(run_past(scene, 2, 80));
    EXPECT_LT(spread_m(scene.town, {0, 1, 2, 3}), 3);
    EXPECT_EQ(scene.measure("npcs_in_formation"), 4);
    scene.town.check_invariants();
  }
}

TEST(InCompany, ThatShareGoesAboutInTwosAndThrees) {
  Scene scene(kClock + R"(map: {size: [200, 100]}
places: [{tags: [house], count: 60, radius: 1, indoors: true}, {tags: [corner], count: 30, radius: 4}]
people:
  - {role: a, count: 200, home: house, in_company: 0.55,
     schedule: [{at: 8:00, spread: 20min, go: corner, do: idle}, {at: 22:00, go: home, do: sleep}]}
)");
  scene.run_until("08:30");
  const world::Parties& parties = scene.town.world().parties;
  EXPECT_NEAR(parties.member_count(), 110, 4);
  double pairs = 0;
  for (world::Parties::Id party = 0; party < parties.count(); ++party) {
    const Ids members(parties.members(party).begin(), parties.members(party).end());
    EXPECT_LE(members.size(), 3U);
    pairs += members.size() == 2 ? 1 : 0;
    EXPECT_EQ(scene.town.state_of(members.front()).value().place,
              scene.town.state_of(members.back()).value().place);
    EXPECT_LT(spread_m(scene.town, members), 8) << members.front();
  }
  EXPECT_THAT(pairs / parties.count(), AllOf(testing::Ge(0.64), testing::Le(0.93)));
}

}  // namespace
}  // namespace townsfolk::sim
