#include <cmath>

#include "tests/changing/walled_town.h"
#include "tests/changing/worlds.h"
#include "tests/scene/round_trip.h"

namespace townsfolk::sim {
namespace {

const std::string kGatedTown = kWalledTown + kGuardAndFarmers + kGateInArch;
const std::string kShutOut = "stranded: no way leads to east, because the gate arch is shut";

// A town, with what a client and an onlooker at the wall learn of it.
struct WallScene : Scene {
  explicit WallScene(const std::shared_ptr<const world::World>& world,
                     Options options = {.threads = 1})
      : Scene(world, std::move(options)) {
    on_tick = [this](const proto::Changes& changes) {
      for (const proto::PropertyChange& change : changes.properties) {
        shown[town.world().properties.at(change.property).name][change.npc] = change.value;
      }
      for (const proto::NpcId npc : town.living_npcs()) {
        const glm::vec3 at = town.pose_of(npc).position;
        if (std::abs(at.x - 20) < 1) crossed_at_z[npc] = at.z;
      }
    };
  }

  std::string shut_gates() { return std::get<std::string>(shown["shut_gates"].at(proto::kNoNpc)); }

  std::map<std::string, std::map<proto::NpcId, proto::PropertyValue>> shown;
  std::map<proto::NpcId, float> crossed_at_z;
};

void run_alone(Simulation& town, int ticks) {
  while (ticks-- > 0) town.tick();
}

class Ground : public testing::TestWithParam<bool> {
 protected:
  static Options options() {
    Options options{.threads = 1};
    if (!GetParam()) options.full_detail_npcs_max = 0;
    return options;
  }
};

TEST_P(Ground, AShutGateAdmitsItsRolesAndTheOthersWaitUntilItOpens) {
  WallScene scene(world_from(kGatedTown, wall_with({kArch})), options());
  scene.run_ticks(1200);
  EXPECT_EQ(scene.town.explain(0).status, "idle at east");
  EXPECT_EQ(count_with_status(scene.town, kShutOut), 4);
  EXPECT_EQ(scene.shut_gates(), "arch");
  EXPECT_EQ(scene.measure("gate_shut", "arch"), 1);
  EXPECT_EQ(scene.measure("shut_out_total", "arch"), 4);
  ASSERT_EQ(scene.notes("shut_out").size(), 4U);
  EXPECT_EQ(scene.notes("shut_out")[0].text("gate"), "arch");

  scene.order(orders::set_town("curfew", false));
  scene.run_ticks(1200);
  EXPECT_EQ(count_with_status(scene.town, "idle at east"), 5);
  EXPECT_EQ(scene.shut_gates(), "");
  EXPECT_EQ(scene.notes("gate_shut").size(), 1U);
  EXPECT_EQ(scene.notes("gate_opened").at(0).text("by"), "condition");
}

TEST_P(Ground, ThoseWhomAGateShutsOutGoRound) {
  WallScene scene(
      world_from(kWalledTown + kGuardAndFarmers +
                     "gates: [{name: door, at: [20, 10], width: 0.8, shut: true, admits: guard}]",
                 wall_with({kDoor, kArch})),
      options());
  scene.run_ticks(1200);
  EXPECT_EQ(count_with_status(scene.town, "idle at east"), 5);
  for (proto::NpcId npc = 0; npc < 5; ++npc) {
    EXPECT_NEAR(scene.crossed_at_z.at(npc), npc == 0 ? 10 : 16, 1.6) << npc;
  }
}

TEST_P(Ground, NobodyIsCaughtInAGateWheneverItShuts) {
  const auto world = world_from(kGatedTown, wall_with({kArch}));
  int inside_as_it_shut = 0;
  for (int ticks = 300; ticks < 500; ticks += 5) {
    Scene scene(world, options());
    const auto count_inside = [&] {
      int count = 0;
      for (proto::NpcId npc = 1; npc < 5; ++npc) {
        count += std::abs(scene.town.pose_of(npc).position.x - 21) < 0.19F ? 1 : 0;
      }
      return count;
    };
    scene.order(orders::set_gate("arch", false));
    scene.run_ticks(ticks);
    inside_as_it_shut += count_inside();
    scene.order(orders::set_gate("arch", true));
    scene.run_ticks(40);
    EXPECT_EQ(count_inside(), 0) << ticks;
    scene.run_ticks(600);
    EXPECT_EQ(count_with_status(scene.town, kShutOut) + count_with_status(scene.town, "at east"), 5)
        << ticks;
    scene.order(orders::set_gate("arch", false));
    scene.run_ticks(900);
    EXPECT_EQ(count_with_status(scene.town, "idle at east"), 5) << ticks;
  }
  EXPECT_GT(inside_as_it_shut, 0);
}

TEST_P(Ground, EachSizeTakesTheNearestOpeningThatItFits) {
  WallScene scene(world_from(kWalledTown + kThreeSizes, wall_with({kCrack, kDoor, kArch})),
                  options());
  scene.run_ticks(1200);
  EXPECT_EQ(count_with_status(scene.town, "idle at east"), 3);
  EXPECT_NEAR(scene.crossed_at_z.at(0), 4.2, 0.051);
  EXPECT_NEAR(scene.crossed_at_z.at(1), 10, 0.151);
  EXPECT_NEAR(scene.crossed_at_z.at(2), 16, 1.001);
  EXPECT_THAT(scene.shown["body_radius"], ElementsAre(testing::Pair(0, proto::PropertyValue(0.15)),
                                                      testing::Pair(2, proto::PropertyValue(0.6))));
}

TEST_P(Ground, AHorseIsStrandedWhereAChildFitsAndSoIsOneThatIsSpawned) {
  Scene scene(world_from(kWalledTown + kThreeSizes, wall_with({kDoor})), options());
  scene.order(orders::spawn("horse", glm::vec2(10, 15)));
  scene.run_ticks(1200);
  EXPECT_EQ(scene.town.explain(0).status, "idle at east");
  for (const proto::NpcId horse : {proto::NpcId{2}, scene.town.living_npcs().back()}) {
    EXPECT_EQ(scene.town.explain(horse).status,
              "stranded: no way leads to east, because a body with a radius of 0.6 m does not fit");
  }
}

TEST_P(Ground, ATownWithGatesAndSizesIsRestoredExactlyAtAnyTick) {
  const auto world = world_from(kWalledTown + R"(  pace: [{at: "00:00", go: west, do: roam}]
templates:
  roam: [loop: [go: east, go: spot, {always_succeed: [go: nook, wait: 1s]}, go: west]]
people:
  - {role: guard, count: 3, schedule: cross}
  - {role: child, count: 6, radius: 0.15, schedule: pace}
  - {role: farmer, count: 6, schedule: pace}
  - {role: horse, count: 3, radius: 0.6, schedule: pace}
  - {role: horse, radius: 0.6, schedule: [{at: "00:00", go: west, do: stroll}, {at: "08:00", go: nook, do: idle}]}
include: nook.yaml
)" + kGateInArch,
                                [] {
                                  Files files = wall_with({kCrack, kDoor, kArch});
                                  files["nook.yaml"] = "places: [{name: nook, at: [20, 10]}]";
                                  return files;
                                }());
  const Script script = [](const Simulation& town) -> std::vector<proto::Command> {
    const proto::Tick tick = town.current_tick();
    if (tick % 130 != 0) return {};
    const v1::Order order = tick % 910 == 0 ? orders::spawn("horse", glm::vec2(19, 10))
                                            : orders::set_gate("arch", tick % 390 == 0);
    return {proto::Order{1, std::make_shared<v1::Order>(order)}};
  };
  Simulation town(world, options());
  EXPECT_EQ(
      first_difference(world, town,
                       {.ticks = 1500, .every_ticks = 7, .script = script, .options = options()}),
      "");
  Options threaded = options();
  threaded.threads = 3;
  Simulation twin(world, threaded);
  while (twin.current_tick() < town.current_tick()) twin.tick(script(twin));
  EXPECT_EQ(twin.state_hash(), town.state_hash());
  count_refused_forgeries(world, save_of(town), 100);
}

TEST_P(Ground, AReloadKeepsAChildInItsCrackAndGivesANewRadius) {
  const Files files = wall_with({kCrack});
  const auto world = world_from(kWalledTown + kThreeSizes, files);
  Scene scene(world, options());
  while (scene.town.pose_of(0).position.x < 20 && scene.town.current_tick() < 1000) scene.tick();
  const std::string edited = absl::StrReplaceAll(kThreeSizes, {{"0.6", "0.1"}});
  Simulation reloaded(world_from(kWalledTown + edited, files, world), options(), scene.town);
  EXPECT_NEAR(reloaded.pose_of(0).position.x, 20, 0.2);
  run_alone(reloaded, 1200);
  EXPECT_EQ(reloaded.explain(0).status, "idle at east");
  EXPECT_EQ(reloaded.explain(1).status, "stranded: no way leads to east");
  EXPECT_EQ(reloaded.explain(2).status, "idle at east");
}

INSTANTIATE_TEST_SUITE_P(WatchedOrNot, Ground, testing::Bool());

TEST(Gates, AForcedGateOutlivesASaveAndAReloadUntilItIsReleased) {
  const Files files = wall_with({kArch});
  const auto world = world_from(kGatedTown, files);
  Scene scene(world);
  EXPECT_THAT(scene.order(orders::set_gate("arhc", true)).detail, HasSubstr("mean 'arch'?"));
  scene.order(orders::set_gate("arch", true));
  scene.order(orders::set_town("curfew", false));
  scene.run_ticks(200);
  EXPECT_EQ(scene.measure("gate_forced", "arch"), 1);
  EXPECT_EQ(scene.notes("town_value_changed").size(), 1U);

  Simulation restored(world, {.threads = 1}, save_of(scene.town));
  Simulation reloaded(world_from(kGatedTown + "name: Other", files, world), {.threads = 1},
                      scene.town);
  for (Simulation* town : {&restored, &reloaded}) {
    EXPECT_EQ(town->tick().properties.at(0).value, proto::PropertyValue(std::string("arch")));
    run_alone(*town, 1000);
    EXPECT_EQ(count_with_status(*town, kShutOut), 4);
    town->tick({proto::Order{1, std::make_shared<v1::Order>(orders::set_gate("arch", {}))}});
    run_alone(*town, 1200);
    EXPECT_EQ(count_with_status(*town, "idle at east"), 5);
  }
  EXPECT_EQ(Scene(kSmallGround).order(orders::set_gate("arch", true)).refusal,
            orders::Refusal::kNotNow);
}

TEST(Gates, FollowTheClockAndLetAnOverrideTryAgainAsTheyOpen) {
  Scene scene(world_from(kWalledTown + R"(
gates: [{name: arch, at: [21, 16], width: 3.2, shut: hour() < 9}]
overrides: [{name: muster, when: $town.curfew and hour() >= 8, go: east, do: dance}]
people: [{role: farmer, schedule: [{at: "00:00", go: west, do: idle}]}]
)",
                         wall_with({kArch})));
  scene.run_until("08:59");
  EXPECT_EQ(scene.town.explain(0).status, "idle at west");
  scene.run_until("10:00");
  EXPECT_EQ(scene.notes("gate_opened").at(0).at, moment("09:00"));
  EXPECT_THAT(scene.town.explain(0).status, HasSubstr("dance at east"));
}

TEST(Gates, MistakesGiveTheLineAndTheRemedy) {
  const std::string town = kWalledTown + kGuardAndFarmers + "attributes: {coins: 0}\n";
  EXPECT_EQ(problems_of(town + kGateInArch, wall_with({kArch})), "");
  const std::pair<std::string, std::string> mistakes[] = {
      {"{name: a, at: [20, 4], width: 3}", "is off the ground"},
      {"{name: a, at: [20, 16], width: 3, admits: gaurd}", "did you mean 'guard'?"},
      {"{name: a, at: [20, 16], width: 3, shut: $coins > 3}", "cannot read an NPC"},
      {"{name: a, at: [20, 16]}", "'width'"},
      {"{name: 'a,b', at: [20, 16], width: 3}", "remove the comma"},
      {"{name: a, at: [20, 16], width: 3}, {name: a, at: [19, 16], width: 3}", "also named 'a'"},
      {"{name: a, at: [20, 16], width: 1}", "does not reach from wall to wall"},
      {"{name: a, at: [20, 16], width: 3, facing: 90}", "does not reach from wall to wall"},
      {"3", "a gate"}};
  for (const auto& [gates, remedy] : mistakes) {
    EXPECT_THAT(problems_of(fmt::format("{}gates: [{}]", town, gates), wall_with({kArch})),
                AllOf(testing::StartsWith("world.yaml:13:"), HasSubstr(remedy)));
  }
}

TEST(BodyRadius, CheckWarnsOfAPlaceThatARoleIsTooWideToReach) {
  EXPECT_EQ(problems_of(kWalledTown + kThreeSizes, wall_with({kArch})), "");
  EXPECT_THAT(problems_of(kWalledTown + kThreeSizes, wall_with({kDoor})),
              AllOf(testing::StartsWith("world.yaml:12:"),
                    HasSubstr("the role 'horse', with a radius of 0.6 m, is too wide to reach")));
  EXPECT_THAT(problems_of(kWalledTown + "people: [{role: ox, radius: 2, schedule: cross}]",
                          wall_with({kArch})),
              HasSubstr("0.1 to 1"));
}

TEST(BodyRadius, IsAColumnOfATableUnlessAnAttributeHasThatName) {
  Files files = wall_with({kArch});
  files["people.csv"] = "role,Radius\nhorse,0.6\nfarmer,\n";
  const std::string text = kWalledTown + "people: [{from: people.csv, schedule: cross}]\n";
  const auto world = world_from(text, files);
  EXPECT_EQ(world->group_of(0).radius_m, 0.6F);
  EXPECT_EQ(world->group_of(1).radius_m, nav::kBodyRadiusM);
  const Scene scene(world_from(text + "attributes: {radius: 0.5}", files));
  EXPECT_EQ(scene.town.world().group_of(0).radius_m, nav::kBodyRadiusM);
  EXPECT_THAT(attributes_of(scene.town, 0).at("radius"), testing::StartsWith("0.6"));
}

}  // namespace
}  // namespace townsfolk::sim
