// Mistakes in the rules, determinism, reloads, and NPCs who come and go.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "server/world/minds/read_minds.h"
#include "server/world/rules/mind_rules.h"
#include "tests/minds/mind_scene.h"
#include "tests/scene/round_trip.h"
#include "tests/support/files.h"

namespace townsfolk::sim {
namespace {

std::string errors_in_minds(const std::string& minds, const std::string& tree = "rest") {
  try {
    world_from(fmt::format(
        "map: {{size: [9, 9]}}\nplaces: [{{name: a, at: [3, 3]}}]\ntemplates: {{own: [{}]}}\n"
        "people: [{{role: folk, schedule: [{{at: noon, go: a, do: own}}]}}]\nminds: {{{}}}\n",
        tree, minds));
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "";
}

TEST(MindRules, MistakesAreErrorsThatSayWhereAndWhy) {
  const std::string roles = "roles: {folk: {}}, ";
  EXPECT_EQ(errors_in_minds(roles), "");
  for (const auto& [minds, message] : std::vector<std::pair<std::string, std::string>>{
           {"roles: {folk: {personality: {openness: 1.2}}}", "from 0 to 1"},
           {"roles: {folk: {personality: {opennes: 1}}}", "did you mean 'openness'"},
           {"roles: {folk: {spread: -0.1}}", "from 0 to 1"},
           {"roles: {flok: {}}", "did you mean 'folk'"},
           {"roles: [folk]", "map from names"},
           {"roles: {folk: {faculties: conversation}}", "add 'senses'"},
           {"roles: {folk: {learns: x}}", "there is no lesson 'x'"},
           {"glance: 1s", "'roles' is missing"},
           {roles + "emotions: {fear: {near: 11}}",
            "near distance, 11 m, is not less than the far one"},
           {roles + "emotions: {fear: {when: {by: self}}}", "appraises nothing"},
           {roles + "emotions: {fear: {react: run}}", "there is no errand 'run'"},
           {roles + "emotions: {fear: {react_on_any_row: often}}", "true or false"},
           {roles + "emotions: {joy: {react_on_any_row: true}}", "has no reaction to start"},
           {roles + "errands: {e: {do: idle, wait: 2h}}", "'wait'"},
           {roles + "emotions: {terror: {}}", "has no key 'terror'"},
           {roles + "clouds: {walk: {spread: -1}}", "from 0 to 45"},
           {roles + "clouds: {distance: {most: 2.5}}", "is not between"},
           {roles + "memory: {step_up: 0}", "from 0.001 to 1"},
           {roles + "senses: {sight: {left: 10}}", "from -180 to 0"},
           {roles + "motives: {fun: {start: 0.1, least: 0.5}}", "below its 'least'"},
           {roles + "errands: {e: {go: a}}", "'do' is missing"},
           {roles + "stimuli: {s: {happens: {at: noon, place: b}}}",
            "no place has the name or tag 'b'"}}) {
    const std::string errors = errors_in_minds(minds);
    EXPECT_THAT(errors, testing::HasSubstr(message)) << minds;
    EXPECT_THAT(errors, testing::HasSubstr("world.yaml:5:")) << minds;
  }
  EXPECT_THAT(errors_in_minds(roles, R"(if: feeling("feer") > 0)"),
              testing::ContainsRegex("world.yaml:3:.*did you mean 'fear'"));
  EXPECT_THAT(errors_in_minds(roles, "cause: bong"), testing::HasSubstr("did you mean 'bang'"));
}

std::string lively_world(const std::string& stimuli = "") {
  return open_world(fmt::format(R"(
places: [{{tags: [yard], count: 8, radius: 14}}, {{tags: [inn], count: 3, radius: 4}}]
people: [{{role: folk, count: 400, home: inn, schedule: [{{at: "00:00", go: yard, do: stroll}}]}}]
minds:
  glance: 250ms
  conversation: {{cooldown: 5s}}
  roles: {{folk: {{}}}}
  motives: {{hunger: {{start: 0.75, rise: 0.4, errand: eat}}}}
  errands: {{eat: {{go: inn, do: idle}}}}
  stimuli: {{{}comet: {{}}}}
)",
                                stimuli),
                    "48min");
}

void add_players_and_stimuli(MindScene& scene) {
  scene.run_s(5);
  for (proto::AvatarId player = 1; player < 20; ++player)
    scene.place_player(player, static_cast<float>(5 * player), 40);
  for (int x = 10; x < 120; x += 20)
    scene.emit(x % 3 == 0 ? "fight" : "comet", static_cast<float>(x), 30, {.by_avatar = 1});
  scene.run_s(15);
}

TEST(SlowMindUpkeep, TheHashIsTheSameAtAnyThreadCount) {
  std::vector<std::uint64_t> hashes;
  for (const int threads : {1, 3}) {
    MindScene scene(lively_world("bang: {happens: {at: '08:02', place: yard}}, "), {}, threads);
    add_players_and_stimuli(scene);
    for (const char* name : {"conversations_total", "errands_total", "emotions_total"})
      EXPECT_GT(scene.measure(name), 0) << name;
    hashes.push_back(scene.town.state_hash());
  }
  EXPECT_EQ(hashes[0], hashes[1]);
}

TEST(SlowMindUpkeep, RemovalsSpawnsAndJumpsLeaveNobodyHeld) {
  MindScene scene(lively_world());
  scene.run_s(8);
  const glm::vec3 at = scene.position(0).value();
  scene.emit("bang", at.x, at.z);
  scene.run_ticks(5);
  ASSERT_GT(scene.count_doing("talk"), 0);
  ASSERT_GT(scene.count_doing("take_fright"), 0);
  for (proto::NpcId npc = 0; npc < 400; npc += 2)
    ASSERT_EQ(scene.give([&](v1::Order& order) { order.mutable_remove_npc()->set_npc_id(npc); }),
              "");
  v1::Order spawn;
  spawn.mutable_spawn_npc()->set_like("folk");
  const proto::NpcId newcomer = scene.order(spawn).done->npcs(0).npc_id();
  EXPECT_EQ(scene.mind(newcomer).cells_used(), 0U);
  EXPECT_EQ(scene.measure("minds"), 201);
  for (proto::NpcId npc = 1; npc < 400; npc += 2) {
    const std::string status = scene.town.explain(npc).status;
    if (status.starts_with("talking with NPC ")) {
      EXPECT_NE(std::stoi(status.substr(17)) % 2, 0) << status;
    }
  }
  scene.set_clock("15:00", 2);
  EXPECT_EQ(scene.count_doing("talk") + scene.count_doing("take_fright"), 0);
  scene.run_s(30);
  EXPECT_GT(scene.mind(newcomer).memories_size(), 0);
}

std::string in_words(const v1::MindView& mind) {
  std::string text;
  for (const auto* levels : {&mind.personality(), &mind.emotions()}) {
    for (const auto& each : *levels) text += fmt::format("{} {}\n", each.name(), each.level());
  }
  for (const auto& each : mind.motives()) text += fmt::format("{} {}\n", each.name(), each.level());
  for (const auto& each : mind.memories()) {
    text += fmt::format("{}: {} {} {}\n", each.stage(), each.about(), each.strength(),
                        each.forgotten_in_s());
  }
  return text;
}

TEST(SlowMindUpkeep, AReloadKeepsPersonalityFeelingsAndMemoriesByName) {
  const auto before = world_from(lively_world());
  Scene scene(before);
  scene.run_ticks(5);
  v1::Order order;
  order.mutable_emit_stimulus()->set_to_npc_id(7);
  for (const char* name : {"comet", "blow"}) {
    order.mutable_emit_stimulus()->set_name(name);
    scene.order(order);
  }
  const std::string kept = in_words(mind_in(scene.town, 7));
  EXPECT_THAT(kept, testing::ContainsRegex("distress.*short: comet.*long: comet"));
  // The new stimulus renumbers the comet.
  const Simulation reloaded(world_from("seed: 99\n" + lively_world("earlier: {}, "), {}, before),
                            {.threads = 1}, scene.town);
  EXPECT_EQ(in_words(mind_in(reloaded, 7)), kept);

  std::string edited = lively_world();
  edited.replace(edited.find("comet"), 5, "meteor");
  edited.replace(edited.find("folk: {}"), 8, "folk: {personality: {openness: 1}, spread: 0}");
  const v1::MindView changed =
      mind_in(Simulation(world_from(edited, {}, before), {.threads = 1}, scene.town), 7);
  EXPECT_EQ(changed.personality(0).level(), 1);
  EXPECT_THAT(in_words(changed), testing::HasSubstr("long: blow"));
  EXPECT_THAT(in_words(changed), testing::Not(testing::ContainsRegex("comet|meteor")));
}

TEST(MindUpkeep, MemoriesNameTheSameThingsAfterAReleaseAddsABuiltInStimulus) {
  const std::string text = open_world(R"(
places: [{name: a, at: [30, 20]}]
people: [{role: folk, schedule: [{at: "00:00", go: a, do: stand}]}]
minds: {roles: {folk: {}}, stimuli: {comet: {lasts: 30s}}}
)");
  MindScene scene(text);
  scene.run_s(1);
  scene.place_player(1, 32, 20);
  scene.emit("gift", 32, 20, {.by_avatar = 1, .to_npc = 0});
  scene.emit("comet", 36, 20);
  scene.emit("bang", 31, 20);
  const std::string remembered = in_words(scene.mind(0));
  for (const char* memory : {"long: gift at 32, 20, by player 1", "long: comet at 36, 20",
                             "long: bang at 31, 20, shunned", "short: bang"})
    ASSERT_THAT(remembered, testing::HasSubstr(memory));

  std::string defaults(world::built_in_minds());
  const std::string heading = "\nstimuli:\n";
  defaults.insert(defaults.find(heading) + heading.size(), "  thunder: {loudness: 5}\n");
  const test::ScratchFolder folder;
  const auto later =
      world::load_world(folder.write("world.yaml", text), {.default_minds = defaults}).world;
  ASSERT_EQ(later->minds->stimuli.at(0).name, "thunder");
  ASSERT_EQ(later->minds->stimuli.size(), scene.rules->minds->stimuli.size() + 1);

  Simulation upgraded(later, {.threads = 1}, save_of(scene.town));
  EXPECT_EQ(in_words(mind_in(upgraded, 0)), remembered);
  // The comet that is going on, and the panic that the town itself causes, keep their meanings too.
  for (int tick = 0; tick < 200; ++tick) {
    scene.tick();
    upgraded.tick();
  }
  EXPECT_EQ(in_words(mind_in(upgraded, 0)), in_words(scene.mind(0)));
}

std::string world_of_two(const std::string& minds) {
  return open_world(R"(
places: [{name: a, at: [30, 20]}, {name: b, at: [30, 22]}]
people:
  - {role: folk, schedule: [{at: "00:00", go: a, do: stand}]}
  - {role: other, schedule: [{at: "00:00", go: b, do: stand}]}
minds: )" + minds);
}

TEST(MindUpkeep, AnUndoGivesBackOnlyTheMindsThatAReloadTookAway) {
  const std::string both = world_of_two("{roles: {folk: {}, other: {}}, stimuli: {comet: {}}}");
  for (const std::string taken : {"", "folk: {faculties: senses}, "}) {
    MindScene scene(both);
    scene.run_s(1);
    scene.emit("comet", 36, 21);
    scene.emit("bang", 32, 21);
    const auto before =
        std::make_shared<Simulation>(scene.rules, Options{.threads = 1}, save_of(scene.town));
    // This world also takes the comet from the other NPC, who keeps its mind.
    const auto without =
        world_from(world_of_two("{roles: {" + taken + "other: {}}}"), {}, scene.rules);
    const Simulation meanwhile(without, {.threads = 1}, *before);
    EXPECT_EQ(strength_in(mind_in(meanwhile, 0), "bang"), 0);

    const auto undone = world_from(both, {}, without, {inventory_of(*scene.rules)});
    const world::Recovery recovery =
        find_recovery(*inventory_of(*scene.rules), world::Inventories{inventory_of(*without)},
                      *inventory_of(*undone));
    const Simulation after(undone, {.threads = 1}, meanwhile,
                           std::vector{EarlierTown{before, recovery}});
    EXPECT_EQ(in_words(mind_in(after, 0)), in_words(scene.mind(0)));
    EXPECT_GT(strength_in(mind_in(after, 0), "comet"), 0);
    EXPECT_GT(strength_in(mind_in(after, 1), "bang"), 0);
    EXPECT_EQ(strength_in(mind_in(after, 1), "comet"), 0);
  }
}

TEST(MindUpkeep, AReloadChangesRatesFromThenOnAndTeachesNewLessons) {
  MindScene scene(world_of_two("{roles: {folk: {}}, motives: {hunger: {start: 0, rise: 36}}}"));
  scene.run_s(50);
  const Simulation reloaded(
      world_from(
          world_of_two("{roles: {folk: {knows: duck}}, motives: {hunger: {start: 0, rise: 1}}, "
                       "lessons: {duck: {when: bang, errand: keep_away}}}"),
          {}, scene.rules),
      {.threads = 1}, scene.town);
  EXPECT_NEAR(mind_in(reloaded, 0).motives(0).level(), 0.5, 0.01);
  EXPECT_EQ(strength_in(mind_in(reloaded, 0), "duck"), 1);
}

TEST(SlowMindUpkeep, TheVillageGoesOnFromASaveAsItWouldHave) {
  const auto village = world::load_world("examples/village/world.yaml").world;
  Simulation town(village, {.threads = 1});
  // Through the sentry's lesson, the bang and its telling, and the bell.
  EXPECT_EQ(first_difference(village, town, {.ticks = 6500, .every_ticks = 173}), "");
  EXPECT_GT(strength_in(mind_in(town, town.find_npc("Tam").value()), "raise_the_alarm"), 0);
}

TEST(SlowMindUpkeep, ASaveHoldsACrowdWithPlayersStimuliAndFreeMinds) {
  MindScene scene(lively_world());
  add_players_and_stimuli(scene);
  scene.emit("fight", 60, 40, {.by_avatar = 1});
  for (proto::NpcId npc = 0; npc < 400; npc += 3)
    scene.give([&](v1::Order& order) { order.mutable_remove_npc()->set_npc_id(npc); });
  scene.give([](v1::Order& order) { order.mutable_spawn_npc()->set_like("folk"); });
  EXPECT_EQ(first_difference(scene.rules, scene.town, {.ticks = 100}), "");

  // The minds are at the end.
  const std::vector<std::byte> save = save_of(scene.town);
  EXPECT_GT(count_refused_forgeries(scene.rules, save, 30, 1, save.size() / 2), 0);
}

}  // namespace
}  // namespace townsfolk::sim
