// Conversations, errands, reactions and avoidance as activities: what they interrupt, what
// interrupts them, and the causes that `explain` gives.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <string>
#include <vector>

#include "tests/minds/mind_scene.h"
#include "tests/scene/round_trip.h"

namespace townsfolk::sim {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

int times_logged(const MindScene& scene, const std::string& text) {
  return static_cast<int>(
      std::ranges::count_if(scene.entries(TraceEvent::Kind::kLogged),
                            [&](const auto& entry) { return entry.message == text; }));
}

void run_until_doing(MindScene& scene, proto::NpcId npc, const std::string& activity) {
  for (int tick = 0; tick < 2000 && scene.activity(npc) != activity; ++tick) scene.tick();
  ASSERT_EQ(scene.activity(npc), activity);
}

Simulation reload(const MindScene& scene, const std::string& text) {
  return {world_from(text, {}, scene.rules), {.threads = 1}, scene.town};
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

TEST(Conversations, DoNotStartTheInterruptedTemplateAgain) {
  MindScene scene(R"(
map: {size: [60, 20]}
clock: {start: "08:00"}
places: [{name: well, at: [5, 10], radius: 2}, {name: house, at: [45, 10], radius: 3}]
minds: {roles: {carrier: {}}}
templates: {fetch: [log: drew water, go: home, log: home, rest]}
people: [{role: carrier, count: 6, home: house, schedule: [{at: "08:00", go: well, do: fetch}]}]
)");
  scene.run_until("14:00");
  EXPECT_GT(scene.measure("conversations_total"), 5);
  EXPECT_EQ(times_logged(scene, "drew water"), 6);
  EXPECT_EQ(times_logged(scene, "home"), 6);
}

constexpr const char* kTwoTalkers = R"(
templates: {stand: [face: 0, rest], turn_back: [face: 180, rest]}
places: [{name: a, at: [30, 20]}, {name: b, at: [33, 20]}]
people:
  - {role: folk, schedule: [{at: "00:00", go: a, do: stand}]}
  - {role: folk, schedule: [{at: "00:00", go: b, do: turn_back}]}
minds: {roles: {folk: {}}, clouds: false, conversation: {chance: 1, lasts: 30s}}
)";

TEST(Conversations, EndForBothWhenOneIsInterrupted) {
  MindScene scene(open_world(kTwoTalkers));
  run_until_doing(scene, 1, "talk");
  scene.run_s(2);
  EXPECT_THAT(decisions_in(scene.town, 1), Contains("began to talk: it met somebody to talk with"));
  scene.hold(0, 3);
  scene.run_s(2);
  EXPECT_EQ(scene.activity(1), "turn_back");
  scene.run_s(4);
  EXPECT_EQ(scene.activity(0), "stand");
}

TEST(Conversations, GoOnOverAReloadUnlessAPartnerIsGone) {
  MindScene scene(open_world(kTwoTalkers));
  run_until_doing(scene, 1, "talk");
  scene.run_s(2);
  Simulation same = reload(scene, open_world(kTwoTalkers));
  EXPECT_EQ(same.explain(0).status, "talking with NPC 1");
  for (int tick = 0; tick < 600; ++tick) same.tick();
  EXPECT_EQ(same.explain(0).status, "stand at a");
  const std::string alone =
      replaced(open_world(kTwoTalkers), "{role: folk, schedule: [{at: \"00:00\", go: b",
               "{role: folk, count: 0, schedule: [{at: \"00:00\", go: b");
  EXPECT_THAT(reload(scene, alone).explain(0).status, testing::Not(HasSubstr("talking")));
}

TEST(Errands, KeepToThePlacesCapacity) {
  MindScene scene(R"(
map: {size: [60, 60]}
clock: {start: "07:59"}
attributes: {wealth: {range: [0, 100]}}
places:
  - {name: house, at: [5, 5], indoors: true, radius: 1}
  - {name: forge, at: [20, 5]}
  - {name: well, at: [30, 30], capacity: 1}
minds:
  roles: {b: {faculties: [motives]}}
  errands: {water: {go: well, do: draw, for: 10s}}
templates:
  draw: [log: drawing, play: draw, rest]
  e: [{if: $wealth == 0, then: [set: $wealth = 1, errand: water]}, rest]
people:
  - {role: b, count: 4, home: house, start: {wealth: 0}, schedule: [{at: "08:00", go: forge, do: e}, {at: "20:00", go: home, do: sleep}]}
)");
  int most_at_once = 0;
  while (scene.town.now() < moment("10:00")) {
    scene.tick();
    most_at_once = std::max(most_at_once, scene.count_doing("draw"));
  }
  EXPECT_EQ(most_at_once, 1);
  EXPECT_EQ(scene.notes("errand_done").size(), 4U);
}

// NPC n asks for the errand after n + 1 seconds. The well has room for one.
std::string well_world(int npcs, const std::string& faculties = "[senses, emotion, memory]") {
  std::string people;
  for (int npc = 0; npc < npcs; ++npc) {
    people += fmt::format(
        "  - {{role: folk, start: {{delay: {}}}, schedule: [{{at: '00:00', go: yard, do: "
        "work}}]}}\n",
        npc);
  }
  return open_world(fmt::format(R"(
attributes: {{delay: {{range: [0, 9]}}}}
templates:
  work: [log: began, wait: 1s, {{if: $delay > 0, then: [wait: 1s]}}, {{if: $delay > 1, then: [wait: 1s]}}, errand: fetch, wait: 1s, log: back, rest]
  draw: [log: lowered, wait: 7s, log: raised, rest]
places:
  - {{name: yard, at: [30, 20], radius: 2}}
  - {{name: well, tags: [water], at: [40, 20], capacity: 1}}
minds:
  roles: {{folk: {{faculties: {}}}}}
  errands: {{fetch: {{go: water, do: draw, for: 10s}}}}
  memory: {{shun_above: 1}}
  emotions: {{fear: {{near: 0, far: 20}}}}
  contagion: {{share: 0}}
people:
{})",
                                faculties, people));
}

TEST(Errands, LetTheTreeThatAskedGoOnAfterwards) {
  MindScene scene(well_world(1));
  scene.run_s(60);
  EXPECT_EQ(scene.notes("errand_done").size(), 1U);
  EXPECT_EQ(times_logged(scene, "began"), 1);
  EXPECT_EQ(times_logged(scene, "back"), 1);
}

TEST(Errands, ResumeWithTheirTreeAndTheirTimeLeft) {
  for (const std::string by : {"hold", "player", "fright"}) {
    SCOPED_TRACE(by);
    MindScene scene(well_world(1));
    run_until_doing(scene, 0, "draw");
    int drawing_ticks = 80;
    scene.run_ticks(drawing_ticks);
    if (by == "hold") scene.hold(0, 20);
    if (by == "fright") scene.emit("bang", 43, 20);
    if (by == "player") {
      scene.place_player(1, 41, 20);
      scene.give([](v1::Order& order) {
        order.mutable_interact()->set_avatar_id(1);
        order.mutable_interact()->set_kind(v1::INTERACTION_KIND_TALK);
      });
    }
    ASSERT_EQ(scene.notes("errand_interrupted").size(), 1U);
    EXPECT_GT(scene.remembered(0, "fetch"), 0);
    for (int tick = 0; tick < 3000 && times_logged(scene, "back") == 0; ++tick) {
      scene.tick();
      drawing_ticks += scene.activity(0) == "draw" ? 1 : 0;
    }
    EXPECT_NEAR(drawing_ticks, 200, 3);
    EXPECT_EQ(times_logged(scene, "lowered"), 1);
    EXPECT_EQ(times_logged(scene, "raised"), 1);
    EXPECT_EQ(scene.notes("errand_resumed").size(), 1U);
    EXPECT_EQ(scene.notes("errand_done").back().text("errand"), "fetch");
    EXPECT_EQ(scene.remembered(0, "fetch"), 0);
  }
}

TEST(Errands, KeepTheirRoomAndTheirTurnWhileSuspendedEvenWithoutMemory) {
  MindScene scene(well_world(3, "[]"));
  run_until_doing(scene, 0, "draw");
  scene.hold(0, 15);
  scene.hold(1, 40);
  EXPECT_EQ(first_difference(scene.rules, scene.town, {.ticks = 40, .every_ticks = 20}), "");
  scene.run_s(100);
  std::vector<proto::NpcId> served;
  for (const Scene::NoteEntry& done : scene.notes("errand_done")) served.push_back(done.id);
  EXPECT_THAT(served, ElementsAre(0, 1, 2));
}

TEST(Errands, PreferTheNearestPlaceWithRoom) {
  MindScene scene(replaced(well_world(3), "minds:",
                           "  - {name: spring, tags: [water], at: [60, 20], capacity: 1}\nminds:"));
  scene.run_s(5);
  std::vector<std::string> places;
  for (const Scene::NoteEntry& start : scene.notes("errand_started"))
    places.push_back(start.text("place"));
  EXPECT_THAT(places, ElementsAre("well", "spring", "well"));
  EXPECT_EQ(scene.town.explain(2).status, "waiting by well for room to draw");
}

TEST(Errands, AreGivenUpAfterTheirLongestWait) {
  MindScene scene(open_world(R"(
places: [{name: a, at: [30, 20]}, {name: inn, at: [40, 20], capacity: 1}]
people:
  - {role: guest, schedule: [{at: "00:00", go: inn, do: stand}]}
  - {role: folk, schedule: [{at: "00:00", go: a, do: stand}]}
minds:
  roles: {folk: {faculties: motives}}
  motives: {hunger: {start: 0.9, errand: eat}}
  errands: {eat: {go: inn, do: idle, wait: 20s}}
)"));
  scene.run_s(38);
  EXPECT_NEAR(scene.notes("errand_given_up").at(0).tick - scene.notes("errand_started").at(0).tick,
              400, 1);
  EXPECT_THAT(decisions_in(scene.town, 1),
              Contains("gave up going to inn to idle: it waited too long for room"));
  EXPECT_EQ(scene.activity(1), "stand");
  EXPECT_EQ(scene.town.counters().waiting_for_room, 0U);
  scene.run_s(8);
  EXPECT_EQ(scene.notes("errand_started").size(), 2U)
      << "it is still hungry, and tries again later";
}

TEST(Errands, GoOnAtAnotherPlaceAfterAFrightAtTheFirst) {
  std::string text = replaced(well_world(1), "shun_above: 1", "shun_above: 0.5, shun_radius: 2");
  MindScene scene(
      replaced(text, "minds:", "  - {name: spring, tags: [water], at: [20, 40]}\nminds:"));
  run_until_doing(scene, 0, "draw");
  scene.emit("bang", 41, 20);
  scene.run_s(100);
  EXPECT_EQ(scene.notes("errand_resumed").at(0).text("place"), "spring");
  EXPECT_EQ(scene.notes("errand_done").back().text("place"), "spring");
}

TEST(Errands, GoOnOverAReloadOrAreRememberedIfItChangesThem) {
  MindScene scene(well_world(1));
  run_until_doing(scene, 0, "draw");
  const std::string status = "fetch at well, because of its template";
  Simulation same =
      reload(scene, replaced(well_world(1), "errands: {", "errands: {other: {do: idle}, "));
  EXPECT_EQ(same.explain(0).status, status);
  for (int tick = 0; tick < 210; ++tick) same.tick();
  EXPECT_NE(same.explain(0).status, status);

  Simulation changed = reload(scene, replaced(well_world(1), "name: well", "name: pump"));
  EXPECT_GT(strength_in(mind_in(changed, 0), "fetch"), 0);
  for (int tick = 0; tick < 50; ++tick) changed.tick();
  EXPECT_EQ(changed.explain(0).status, "fetch at pump, because of an errand left undone");
}

TEST(Explain, NamesTheBangThatWasFledAndThePlaceThatIsAvoidedAlsoAfterAReload) {
  const std::string text = open_world(R"(
places:
  - {name: market, tags: [shops], at: [30, 20], radius: 1}
  - {name: arcade, tags: [shops], at: [90, 20], radius: 1}
  - {name: hut, at: [30, 50]}
people:
  - {role: folk, home: hut, schedule: [{at: "00:00", go: shops, do: stand}]}
  - {role: folk, home: hut, schedule: [{at: "00:00", go: market, do: stand}]}
minds:
  roles: {folk: {spread: 0, faculties: [senses, emotion, memory]}}
  contagion: {share: 0}
  stimuli: {brawl: {desirability: -1, prospect: possible}}
)");
  MindScene scene(text);
  scene.run_s(1);
  scene.emit("brawl", 30, 20);
  scene.run_s(25);
  Simulation reloaded = reload(scene, replaced(text, "stimuli: {", "stimuli: {comet: {}, "));
  for (const Simulation* town : {&scene.town, &reloaded}) {
    const std::string avoids = ": it avoids market because of the brawl";
    for (const proto::NpcId npc : {0, 1})
      EXPECT_THAT(decisions_in(*town, npc), Contains("began to take_fright: fear of the brawl"));
    EXPECT_EQ(decisions_in(*town, 0).back(), "set out for arcade to stand" + avoids);
    EXPECT_EQ(decisions_in(*town, 1).back(), "set out for hut to idle" + avoids);
    EXPECT_EQ(town->explain(1).status, "keeping away from market, because of brawl");
  }
}

TEST(Explain, NamesALessonAMotiveAndAFearThatWasCaught) {
  MindScene scene(open_world(R"(
places: [{name: a, at: [30, 20]}, {name: b, at: [27, 20]}, {name: c, at: [60, 60]}, {name: inn, at: [70, 60]}]
people:
  - {role: sentry, schedule: [{at: "00:00", go: a, do: stand, interruptible: false}]}
  - {role: folk, schedule: [{at: "00:00", go: b, do: stand}]}
  - {role: glutton, schedule: [{at: "00:00", go: c, do: stand}]}
minds:
  roles:
    sentry: {knows: freeze, faculties: [senses, emotion, memory]}
    folk: {faculties: [senses, emotion]}
    glutton: {motives: {hunger: {start: 0.9, errand: eat}}}
  stimuli: {spider: {desirability: -1, prospect: possible, visible: false, loudness: 0.1}}
  errands: {eat: {go: inn, do: idle}, keep_still: {do: idle}}
  lessons: {freeze: {when: spider, errand: keep_still}}
)"));
  scene.run_s(1);
  scene.emit("spider", 30.3F, 20);
  scene.run_s(3);
  EXPECT_THAT(decisions_in(scene.town, 0),
              Contains("began to idle: it noticed the spider, and knows the lesson freeze"));
  EXPECT_THAT(decisions_in(scene.town, 1),
              Contains("began to take_fright: fear that it caught from another"));
  EXPECT_THAT(decisions_in(scene.town, 2),
              Contains("set out for inn to idle: its motive hunger reached the urge"));
}

TEST(Avoidance, GivesUpItsRoomAndGoesOnWaitingAfterAnInterruption) {
  MindScene scene(open_world(R"(
places: [{name: stall, at: [30, 20], capacity: 1}, {name: hut, at: [30, 30]}]
people:
  - {role: folk, home: hut, schedule: [{at: "00:00", go: stall, do: stand}]}
  - {role: brave, schedule: [{at: "07:00", go: hut, do: idle}, {at: "08:00:05", go: stall, do: stand}]}
minds: {roles: {folk: {spread: 0, faculties: [senses, emotion, memory]}}}
)"));
  scene.run_s(1);
  scene.emit("bang", 30, 20);
  scene.run_s(60);
  EXPECT_EQ(scene.activity(1), "stand");
  scene.hold(0, 2);
  scene.run_s(5);
  EXPECT_EQ(scene.town.explain(0).status, "keeping away from stall, because of bang");
  EXPECT_EQ(scene.notes("place_avoided").size(), 1U);
}

}  // namespace
}  // namespace townsfolk::sim
