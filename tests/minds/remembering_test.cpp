// What each kind of memory does to behaviour.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>
#include <string>
#include <vector>

#include "server/world/load.h"
#include "tests/minds/mind_scene.h"

namespace townsfolk::sim {
namespace {

// A game day takes 8 minutes. NPC 0 stands at (30, 20), facing +x.
std::string keeper_world(const std::string& role = "{spread: 0}") {
  return open_world(fmt::format(R"(
places: [{{name: a, at: [30, 20]}}]
people: [{{role: keeper, schedule: [{{at: "00:00", go: a, do: stand}}]}}]
minds: {{roles: {{keeper: {}}}}}
)",
                                role),
                    "8min");
}
constexpr double kKeeperDayS = 8 * 60;

// The player stands before it for a moment, and goes. Gives what is said to them.
std::string visit(MindScene& scene, proto::AvatarId player, double seconds = 3) {
  scene.events.clear();
  scene.place_player(player, 32, 20);
  scene.run_s(seconds);
  scene.remove_player(player);
  for (const proto::NpcEvent& event : scene.events) {
    if (event.kind == proto::NpcEvent::Kind::kLine && event.avatar == player) return event.text;
  }
  return "";
}

TEST(SlowEntityMemory, APlayerMetOftenIsKnownThreeDaysLaterAndOneGlimpsedIsNot) {
  MindScene scene(keeper_world());
  EXPECT_EQ(visit(scene, 1), "Hello!");
  for (int meeting = 0; meeting < 3; ++meeting) {
    scene.run_s(65);
    EXPECT_EQ(visit(scene, 1), "Good to see you again!");
  }
  EXPECT_EQ(visit(scene, 2), "Hello!");
  scene.place_player(3, 36, 20);
  scene.run_s(2);
  EXPECT_THAT(scene.mind(0).memories(),
              testing::Contains(testing::Property(&v1::MindView::Memory::about, "player 3")));
  scene.remove_player(3);

  scene.run_s(3 * kKeeperDayS);
  EXPECT_GT(scene.remembered(0, "player 1"), 0.25);
  EXPECT_EQ(scene.remembered(0, "player 2") + scene.remembered(0, "player 3"), 0);
  EXPECT_EQ(visit(scene, 1), "Good to see you again!");
  EXPECT_EQ(visit(scene, 2), "Hello!");
  EXPECT_EQ(visit(scene, 3), "Hello!");
}

TEST(EntityMemory, AGiftIsAppraisedAndRemembered) {
  MindScene scene(keeper_world());
  scene.place_player(1, 31.5F, 20);
  scene.give([](v1::Order& order) {
    v1::Interact& gift = *order.mutable_interact();
    gift.set_avatar_id(1);
    gift.set_kind(v1::INTERACTION_KIND_GIVE);
    gift.set_text("a red apple, from the orchard beyond the old mill at 桃花源记");
  });
  EXPECT_NEAR(scene.feeling(0, "gratitude"), 0.8, 0.01);
  EXPECT_GT(
      scene.remembered(
          0, "player 1, regard +0.48: 'a red apple, from the orchard beyond the old mill at 桃'"),
      0);
  scene.remove_player(1);
  scene.run_s(65);
  EXPECT_EQ(visit(scene, 1), "My friend! Welcome back!");
}

TEST(SlowEntityMemory, AHarmfulPlayerIsAvoidedUntilForgotten) {
  MindScene scene(keeper_world("{spread: 0, forgetfulness: 200}"));
  scene.place_player(1, 32, 20);
  scene.emit("blow", 31, 20, {.by_avatar = 1, .to_npc = 0});
  EXPECT_GT(scene.feeling(0, "anger"), 0.9);
  scene.run_s(10);
  EXPECT_GT(scene.distance_m(0, 32, 20), 12);
  EXPECT_EQ(scene.notes_of(0, "errand_started").at(0).text("cause"), "hate");
  EXPECT_THAT(decisions_in(scene.town, 0),
              testing::Contains("began to keep_away: hate of player 1"));
  scene.remove_player(1);

  scene.run_s(kKeeperDayS);
  EXPECT_EQ(scene.remembered(0, "player 1"), 0);
  EXPECT_EQ(visit(scene, 1, 10), "Hello!");
  EXPECT_LT(scene.distance_m(0, 30, 20), 0.5);
}

TEST(Greetings, TakeTheirMannerFromPersonalityAndEmotion) {
  const auto animation_of_greeting = [](const std::string& role, const std::string& first) {
    MindScene scene(keeper_world(role));
    scene.run_ticks(3);
    if (!first.empty()) scene.emit(first, 31, 20);
    scene.place_player(1, 32, 20);
    scene.run_s(1);
    return scene.town.world().program.animations()[scene.doings[0].animation];
  };
  EXPECT_EQ(animation_of_greeting("{personality: {extraversion: 0.9}}", ""), "wave");
  EXPECT_EQ(animation_of_greeting("{personality: {extraversion: 0.1}, spread: 0}", ""), "nod");
  EXPECT_EQ(animation_of_greeting("{personality: {extraversion: 0.9}}", "blow"), "glare");
}

TEST(SlowSceneMemory, OneBrawlADayLeavesAMarketInUse) {
  MindScene scene(R"(
map: {size: [80, 60]}
clock: {start: "08:00"}
places: [{name: market, at: [40, 30], radius: 10}, {tags: [house], count: 10, radius: 1, indoors: true}]
minds: {roles: {shopper: {}}, stimuli: {fight: {happens: {at: "12:00", place: market}}}}
people: [{role: shopper, count: 60, home: house, schedule: [{at: "08:00", go: market, do: stroll}, {at: "18:00", go: home, do: sleep}]}]
)");
  const auto keeping_away = [&] {
    int count = 0;
    for (proto::NpcId npc = 0; npc < 60; ++npc)
      count += scene.town.explain(npc).status.starts_with("keeping away") ? 1 : 0;
    return count;
  };
  for (int day = 1; day <= 4; ++day) {
    scene.run_until("11:30", day);
    EXPECT_EQ(keeping_away(), 0) << day;
    scene.run_until("12:45", day);
    EXPECT_GT(keeping_away(), 0) << "those who were nearest do leave";
    EXPECT_LE(keeping_away(), 30) << day;
    scene.run_until("16:00", day);
    EXPECT_LE(keeping_away(), 15) << day;
  }
}

TEST(SlowSceneMemory, ThePlaceOfAFrightIsShunnedUntilItIsForgotten) {
  MindScene scene(open_world(R"(
places:
  - {name: well, tags: [water], at: [30, 20], radius: 1}
  - {name: spring, tags: [water], at: [60, 20], radius: 1}
  - {name: hut, at: [30, 50]}
people:
  - {role: folk, home: hut, schedule: [{at: "00:00", go: water, do: stand}]}
  - {role: folk, home: hut, schedule: [{at: "00:00", go: well, do: stand}]}
minds: {roles: {folk: {spread: 0, forgetfulness: 8, faculties: [senses, emotion, memory]}}}
)",
                             "8min"));
  scene.run_s(1);
  scene.emit("bang", 30, 20);
  scene.run_s(100);
  EXPECT_LT(scene.distance_m(0, 60, 20), 1.1) << "another place of the tag will do";
  EXPECT_EQ(scene.activity(0), "stand");
  EXPECT_LT(scene.distance_m(1, 30, 50), 1) << "and with none, it waits at home";
  EXPECT_EQ(scene.town.explain(1).status, "keeping away from well, because of bang");
  while (scene.remembered(1, "bang") > 0) {
    ASSERT_GT(scene.distance_m(1, 30, 20), 20);
    scene.run_s(1);
  }
  scene.run_s(40);
  EXPECT_LT(scene.distance_m(1, 30, 20), 1.1);
}

TEST(SlowPathMemory, AWayFoundBlockedIsNotTriedAgainAtOnce) {
  for (const std::string faculties : {"memory", "[]"}) {
    MindScene scene(open_world(fmt::format(R"(
places: [{{name: a, at: [30, 20]}}, {{name: b, at: [50, 20]}}]
people: [{{role: folk, schedule: [{{at: "07:00", go: a, do: idle}}, {{at: "08:01", go: b, do: stand}}]}}]
minds: {{roles: {{folk: {{spread: 0, faculties: {}}}}}}}
)",
                                           faculties),
                               "48min"));
    scene.give([](v1::Order& order) {
      v1::BlockGround& gate = *order.mutable_block_ground();
      gate.set_name("gate");
      gate.mutable_centre()->set_x(40);
      gate.mutable_centre()->set_z(40);
      gate.set_length_m(2);
      gate.set_width_m(90);
    });
    scene.run_s(10);
    EXPECT_EQ(scene.entries(TraceEvent::Kind::kUnreachable).size(), 1U);
    scene.give([](v1::Order& order) { order.mutable_unblock_ground()->set_name("gate"); });
    scene.run_s(60);
    EXPECT_EQ(scene.activity(0) == "stand", faculties != "memory");
    scene.run_until("10:30");
    EXPECT_EQ(scene.activity(0), "stand");
  }
}

TEST(SlowRuleMemory, TheVillageSentryLearnsForgetsAndRelearns) {
  const world::LoadResult loaded = world::load_world("examples/village/world.yaml", {.npcs = 9});
  ASSERT_TRUE(loaded.world) << loaded.diagnostics.text();
  EXPECT_EQ(loaded.diagnostics.text(), "");
  Scene scene(loaded.world);
  scene.run_until("12:00", 4);
  const proto::NpcId sentry = scene.town.find_npc("Tam").value();
  std::map<proto::Tick, std::string> story;
  for (const std::string event : {"learned", "errand_started", "forgot"}) {
    for (const Scene::NoteEntry& note : scene.notes(event)) {
      if (note.id != sentry ||
          note.text("lesson") + note.text("cause") + note.text("about") != "raise_the_alarm")
        continue;
      story[note.tick] = fmt::format("{} on day {}", event, note.at.day());
    }
  }
  std::vector<std::string> lines;
  lines.reserve(story.size());
  for (const auto& [tick, line] : story) lines.push_back(line);
  EXPECT_THAT(lines, testing::ElementsAre("learned on day 1", "errand_started on day 1",
                                          testing::StartsWith("forgot"), "learned on day 4",
                                          "errand_started on day 4"));
}

}  // namespace
}  // namespace townsfolk::sim
