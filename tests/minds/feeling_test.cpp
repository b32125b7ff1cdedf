// Senses, motives and emotions, through the real tick.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <set>
#include <string>
#include <vector>

#include "cognition/emotion/appraisal.h"
#include "tests/minds/mind_scene.h"

namespace townsfolk::sim {
namespace {

using testing::HasSubstr;

// NPC 0 and NPC 1 stand 6 m either side of (26, 20) along z, facing +x.
constexpr const char* kTwoBystanders = R"(
places: [{name: north, at: [26, 14]}, {name: south, at: [26, 26]}]
people:
  - {role: nervous, schedule: [{at: "00:00", go: north, do: stand}]}
  - {role: steady, schedule: [{at: "00:00", go: south, do: stand}]}
minds:
  contagion: {share: 0}
  roles:
    nervous: {personality: {neuroticism: 0.9}, spread: 0, faculties: [senses, motives, emotion, memory]}
    steady: {personality: {conscientiousness: 0.9, neuroticism: 0.3}, spread: 0, faculties: [senses, motives, emotion, memory]}
)";

TEST(Fright, ANeuroticFeelsMoreThanAConscientiousOneAndActsOnIt) {
  MindScene scene(open_world(kTwoBystanders));
  scene.run_s(1);
  scene.emit("bang", 26, 20);
  EXPECT_NEAR(scene.feeling(0, "fear"), 0.755, 0.02);
  EXPECT_NEAR(scene.feeling(1, "fear"), 0.3, 0.02);

  const world::World& world = scene.town.world();
  EXPECT_EQ(world.emotions[scene.doings[0].feeling.emotion], "fear");
  EXPECT_NEAR(scene.doings[0].feeling.intensity, 192, 5);
  EXPECT_EQ(world.expressions[scene.doings[0].feeling.expression], "terrified");
  EXPECT_EQ(world.expressions[scene.doings[1].feeling.expression], "startled");
  scene.run_s(12);
  EXPECT_GT(scene.distance_m(0, 26, 20), 20);
  EXPECT_LT(scene.distance_m(1, 26, 26), 0.5);

  scene.run_s(70);
  EXPECT_EQ(scene.feeling(0, "fear"), 0);
  EXPECT_EQ(scene.doings[0].feeling, proto::Feeling{});
  EXPECT_EQ(scene.activity(1), "stand");
}

TEST(Fright, AnExpressionFadesWithItsEmotion) {
  // After a blow, a stronger and longer emotion than fear is the one that clients are shown.
  for (const bool after_a_blow : {false, true}) {
    MindScene scene(open_world(kTwoBystanders));
    scene.run_s(1);
    if (after_a_blow) scene.emit("blow", 26, 14);
    scene.emit("bang", 26, 15);
    std::set<std::string> seen;
    for (int tick = 0; tick < 2000; ++tick) {
      const std::string shown = scene.rules->expressions[scene.doings[0].feeling.expression];
      for (const std::string& expression : {shown, scene.mind(0).expression()}) {
        seen.insert(expression);
        // Clients hear of a change at the next glance.
        const float least = expression == "terrified" ? 0.6F : expression == "afraid" ? 0.3F : 0;
        ASSERT_GE(scene.feeling(0, "fear"), least) << expression;
      }
      ASSERT_TRUE(scene.mind(0).expression() != "startled" || scene.feeling(0, "fear") > 0);
      scene.tick();
    }
    EXPECT_THAT(seen, testing::Contains("terrified"));
    EXPECT_TRUE(after_a_blow || (seen.contains("afraid") && seen.contains("startled")));
  }
}

TEST(Fright, IsShownButTakesAGuardFromItsPostOnlyIfTheWorldSaysSo) {
  for (const bool on_any_row : {false, true}) {
    MindScene scene(open_world(fmt::format(R"(
places: [{{name: gate, at: [30, 20]}}]
people: [{{role: guard, schedule: [{{at: "00:00", go: gate, do: stand, interruptible: false}}]}}]
minds: {{roles: {{guard: {{}}}}, emotions: {{fear: {}}}}}
)",
                                           on_any_row ? "{react_on_any_row: true}" : "{}")));
    scene.run_s(1);
    scene.emit("bang", 31, 20);
    EXPECT_EQ(scene.rules->expressions[scene.doings[0].feeling.expression], "terrified");
    scene.run_s(8);
    EXPECT_EQ(scene.activity(0), on_any_row ? "take_fright" : "stand");
    EXPECT_EQ(scene.distance_m(0, 30, 20) > 1, on_any_row);
    scene.run_s(60);
    EXPECT_LT(scene.distance_m(0, 30, 20), 0.5) << "its row comes before the place that it shuns";
  }
}

TEST(Fright, NeedsAMotiveAtItsThreshold) {
  MindScene scene(
      open_world(std::string(kTwoBystanders) + "  motives: {safety: {threshold: 0.35}}\n"));
  scene.run_s(1);
  scene.emit("bang", 26, 20);
  EXPECT_EQ(scene.feeling(0, "fear"), 0);
  // The first bang has raised the motive.
  scene.emit("bang", 26, 20);
  EXPECT_GT(scene.feeling(0, "fear"), 0.7);
}

TEST(Perception, OneBehindAWallHearsABangAndDoesNotSeeIt) {
  std::string map = "type octile\nheight 20\nwidth 20\nmap\n";
  for (int row = 0; row < 20; ++row)
    map += row >= 2 && row < 9 ? "........@...........\n" : "....................\n";
  MindScene scene(R"(
map: {file: wall.map}
templates: {stand: [face: 0, rest], turn_away: [face: 180, rest]}
places: [{name: a, at: [5, 7]}, {name: b, at: [5, 13]}, {name: c, at: [5, 11]}]
people:
  - {role: folk, schedule: [{at: "00:00", go: a, do: stand}]}
  - {role: folk, schedule: [{at: "00:00", go: b, do: stand}]}
  - {role: folk, schedule: [{at: "00:00", go: c, do: turn_away}]}
  - {role: mindless, schedule: [{at: "00:00", go: b, do: stand}]}
minds: {roles: {folk: {faculties: [senses, emotion]}}}
)",
                  {{"wall.map", map}});
  scene.run_s(2);
  scene.emit("bang", 13, 9.5F);
  EXPECT_EQ(scene.notes_of(0, "perceived").at(0).text("by"), "hearing");
  EXPECT_EQ(scene.notes_of(1, "perceived").at(0).text("by"), "both");
  EXPECT_EQ(scene.notes_of(2, "perceived").at(0).text("by"), "hearing");
  EXPECT_GT(scene.feeling(0, "fear"), 0);
  EXPECT_TRUE(scene.notes_of(3, "perceived").empty());
  EXPECT_EQ(scene.measure("minds"), 3);
}

TEST(Fright, IsCatchingAmongThoseWhoSeeIt) {
  MindScene scene(open_world(R"(
templates: {stand: [face: 0, rest], turn_away: [face: 180, rest]}
places: [{name: a, at: [30, 20]}, {name: b, at: [27, 21]}, {name: c, at: [27, 19]}]
people:
  - {role: folk, schedule: [{at: "00:00", go: a, do: stand}]}
  - {role: folk, schedule: [{at: "00:00", go: b, do: stand}]}
  - {role: folk, schedule: [{at: "00:00", go: c, do: turn_away}]}
minds:
  roles: {folk: {faculties: [senses, emotion]}}
  emotions: {fear: {react: null}}
  stimuli: {spider: {desirability: -1, prospect: possible, visible: false, loudness: 0.1}}
)"));
  scene.run_s(1);
  scene.emit("spider", 30.3F, 20);
  EXPECT_EQ(scene.feeling(1, "fear"), 0);
  scene.run_s(3);
  EXPECT_GT(scene.feeling(1, "fear"), 0.4);
  EXPECT_LT(scene.feeling(1, "fear"), scene.feeling(0, "fear"));
  EXPECT_EQ(scene.feeling(2, "fear"), 0);
  scene.run_s(80);
  EXPECT_EQ(scene.feeling(0, "fear") + scene.feeling(1, "fear"), 0);
}

TEST(Appraisal, GivesAllTwentyTwoEmotions) {
  struct Case {
    std::string before;  // Done to NPC 0 first.
    std::string stimulus;
    Parties parties;
    std::set<std::string> felt;
  };
  const std::vector<Case> cases = {
      {"", "luck", {}, {"joy"}},
      {"", "loss", {}, {"distress"}},
      {"", "promise", {}, {"hope"}},
      {"", "threat", {}, {"fear"}},
      {"promise", "kept", {}, {"satisfaction"}},
      {"promise", "broken", {}, {"disappointment"}},
      {"threat", "carried_out", {}, {"fears_confirmed"}},
      {"threat", "lifted", {}, {"relief"}},
      {"", "lifted", {}, {}},
      {"", "luck", {.to_npc = 1}, {"happy_for"}},
      {"", "loss", {.to_npc = 1}, {"pity"}},
      {"insult", "luck", {.to_npc = 1}, {"reproach", "resentment"}},
      {"insult", "loss", {.to_npc = 1}, {"reproach", "gloating"}},
      {"", "feat", {.by_npc = 0}, {"pride"}},
      {"", "insult", {.by_npc = 0}, {"shame"}},
      {"", "feat", {.by_npc = 1}, {"admiration"}},
      {"", "insult", {.by_npc = 1}, {"reproach"}},
      {"", "gift", {.by_npc = 0}, {"joy", "pride", "gratification"}},
      {"", "blow", {.by_npc = 0}, {"distress", "shame", "remorse"}},
      {"", "gift", {.by_npc = 1, .to_npc = 0}, {"joy", "admiration", "gratitude"}},
      {"", "blow", {.by_npc = 1, .to_npc = 0}, {"distress", "reproach", "anger"}},
      {"", "kitten", {}, {"love"}},
      {"", "kitten", {.by_npc = 0}, {}},
      {"", "rat", {}, {"hate"}}};
  std::set<std::string> all;
  for (const auto& [before, stimulus, parties, expected] : cases) {
    MindScene scene(open_world(R"(
places: [{name: a, at: [30, 20]}, {name: b, at: [32, 20]}]
people:
  - {role: folk, schedule: [{at: "00:00", go: a, do: stand}]}
  - {role: other, schedule: [{at: "00:00", go: b, do: stand}]}
minds:
  roles: {folk: {faculties: [senses, emotion, memory]}}
  stimuli:
    luck: {desirability: 1}
    loss: {desirability: -1}
    promise: {desirability: 1, prospect: possible}
    threat: {desirability: -1, prospect: possible}
    kept: {desirability: 1, prospect: confirmed}
    broken: {desirability: 1, prospect: disconfirmed}
    carried_out: {desirability: -1, prospect: confirmed}
    lifted: {desirability: -1, prospect: disconfirmed}
    feat: {praiseworthiness: 1}
    insult: {praiseworthiness: -1}
    kitten: {appeal: 1}
    rat: {appeal: -1}
)"));
    scene.run_ticks(3);
    if (!before.empty()) scene.emit(before, 31, 20, {.by_npc = 1, .to_npc = 0});
    scene.emit(stimulus, 31, 20, parties);
    std::set<std::string> felt;
    const v1::MindView view = scene.mind(0);
    for (const auto& emotion : view.emotions()) felt.insert(emotion.name());
    EXPECT_EQ(felt, expected) << before << " " << stimulus;
    all.merge(felt);
  }
  EXPECT_EQ(all.size(), emotion::kEmotionNames.size());
}

TEST(Stimuli, ComeFromTheFileAndFromTreesAndReachTrees) {
  MindScene scene(open_world(R"(
templates:
  listen: [receive: chime, if: noticed("chime"), express: puzzled, cause: shout, rest]
places: [{name: a, at: [30, 20]}, {name: tower, at: [30, 25]}]
people: [{role: folk, count: 2, schedule: [{at: "00:00", go: a, do: listen}]}]
minds:
  roles: {folk: {faculties: [senses, memory]}}
  stimuli:
    chime: {happens: [{at: "08:00:05", place: tower}, {at: "08:00:07", days: tue, place: tower}]}
    shout: {}
)"));
  scene.run_s(4.9);
  EXPECT_EQ(scene.measure("stimuli_total"), 0);
  scene.run_s(5);
  EXPECT_EQ(scene.measure("stimuli_total"), 3);
  EXPECT_EQ(scene.notes_of(0, "perceived").size(), 3U);
  EXPECT_EQ(scene.mind(1).expression(), "puzzled");
  // What the calendar has jumped over does not happen.
  scene.set_clock("09:00", 3);
  scene.run_s(1);
  EXPECT_EQ(scene.measure("stimuli_total"), 3);
}

TEST(Stimuli, BadOrdersAreRefusedWithACause) {
  MindScene scene(open_world(kTwoBystanders));
  const auto refusal = [&](const std::string& name, const std::string& place,
                           const Parties& parties = {}, float x = 0) {
    return scene.give([&](v1::Order& order) {
      v1::EmitStimulus& fields = *order.mutable_emit_stimulus();
      fields.set_name(name);
      fields.set_place(place);
      parties.write_into(fields);
      if (x != 0) fields.mutable_position()->set_x(x);
    });
  };
  EXPECT_THAT(refusal("bong", "north"), HasSubstr("did you mean 'bang'"));
  EXPECT_THAT(refusal("bang", ""), HasSubstr("must happen somewhere"));
  EXPECT_THAT(refusal("bang", "nort"), HasSubstr("north"));
  EXPECT_THAT(refusal("bang", "", {}, std::nanf("")), HasSubstr("position"));
  EXPECT_THAT(refusal("bang", "", {}, 9000), HasSubstr("position"));
  EXPECT_THAT(refusal("bang", "", {.to_npc = 77}), HasSubstr("77"));
  EXPECT_THAT(refusal("bang", "", {.by_avatar = 5}), HasSubstr("avatar"));
  EXPECT_THAT(refusal("bang", "", {.by_avatar = 5, .by_npc = 0}), HasSubstr("one doer"));
  EXPECT_EQ(scene.measure("stimuli_total"), 0);
  EXPECT_EQ(refusal("bang", "north"), "");
  EXPECT_NEAR(scene.feeling(0, "fear"), 1, 0.01);
}

TEST(Motives, PullAnNpcFromAnInterruptibleRowAndBack) {
  MindScene scene(open_world(R"(
places: [{name: a, at: [30, 20]}, {name: b, at: [30, 30]}, {name: inn, at: [40, 20]}]
people:
  - {role: folk, schedule: [{at: "00:00", go: a, do: stand}]}
  - {role: folk, schedule: [{at: "00:00", go: b, do: stand, interruptible: false}]}
minds:
  roles: {folk: {faculties: motives}}
  motives: {hunger: {start: 0.7, rise: 36, urge: 0.8, errand: eat}}
  errands: {eat: {go: inn, do: idle, for: 5s}}
)"));
  scene.run_s(9);
  EXPECT_EQ(scene.activity(0), "stand");
  scene.run_s(13);
  EXPECT_EQ(scene.activity(0), "idle");
  EXPECT_LT(scene.distance_m(0, 40, 20), 0.5);
  EXPECT_THAT(scene.town.explain(0).status, HasSubstr("eat at inn, because of hunger"));
  scene.run_s(15);
  EXPECT_EQ(scene.activity(0), "stand");
  EXPECT_LT(scene.mind(0).motives(0).level(), 0.2);
  EXPECT_EQ(scene.mind(1).motives(0).level(), 1);
  EXPECT_TRUE(scene.notes_of(1, "errand_started").empty());
}

// How many of the 60 come to a show that begins once `first` has been emitted among them.
int spectators(const std::string& personality, const std::string& first) {
  MindScene scene(open_world(fmt::format(R"(
places:
  - {{name: square, at: [60, 40], radius: 5}}
  - {{name: wings, at: [70, 40]}}
  - {{name: stage, at: [72, 40], slots: {{ring: 60, radius: 8}}, event: {{when: dance, reach: 30, invite: watch, willingness: 0.5}}}}
people:
  - {{role: dancer, schedule: [{{at: "07:00", go: wings, do: idle}}, {{at: "08:00:01", go: stage, do: dance}}]}}
  - {{role: folk, count: 60, schedule: [{{at: "00:00", go: square, do: idle}}]}}
minds:
  roles: {{folk: {{personality: {}, faculties: [senses, emotion, memory]}}}}
  emotions: {{fear: {{react: null, near: 50, far: 60, half_life: 500ms}}}}
  stimuli: {{calm: {{}}, dirge: {{desirability: -1, loudness: 3}}}}
)",
                                         personality)));
  scene.emit(first, first == "bang" ? 68 : 60, 40);
  scene.run_s(5);
  return static_cast<int>(scene.entries(TraceEvent::Kind::kSlotClaimed).size());
}

TEST(SlowWillingness, ComesFromPersonalityEmotionAndMemory) {
  const std::string outgoing = "{openness: 0.9, extraversion: 0.9}";
  const int keen = spectators(outgoing, "calm");
  EXPECT_GT(keen, 36);
  EXPECT_LT(spectators("{openness: 0.1, extraversion: 0.1}", "calm"), 22);
  EXPECT_LT(spectators(outgoing, "dirge"), keen - 15);
  EXPECT_LT(spectators(outgoing, "bang"), 3) << "the fear has passed, but the stage is shunned";
}

}  // namespace
}  // namespace townsfolk::sim
