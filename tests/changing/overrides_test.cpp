#include "base/random.h"
#include "tests/changing/worlds.h"
#include "tests/scene/round_trip.h"

namespace townsfolk::sim {
namespace {

const std::string kWatchedTown =
    kSmallGround +
    R"(  - {name: stage, at: [20, 20], capacity: 1, slots: {ring: 4, radius: 2}, event: {when: dance, willingness: 1}}
calendar:
  occasions: {fair: {day: 2}}
  weather: {chances: {clear: 1}, fixed: [{day: 1, from: "08:00", until: "09:00", weather: rain}]}
town: {curfew: {value: false, shown: true}, takings: 0}
attributes: {fever: 0, carrying: {type: text, value: nothing, shown: true}}
templates:
  buy: [go: spot, set: $town.takings = $town.takings + 1, set: '$carrying = "basket"', wait: 5s]
overrides:
  - {name: curfew, when: $town.curfew, except: [guard], go: home, do: sleep, force: true}
  - {name: shelter, when: rain, only: [idler, guard, sleeper], spread: 10min, go: cover, do: idle}
  - {name: ill, when: $fever > 38 and daytime(), only: idler, go: home, do: sleep}
people:
  - role: idler
    count: 5
    home: house
    own: {work: workshop}
    schedule:
      - {at: 6:00, jitter: 10min, go: market, do: buy}
      - {at: 10:00, jitter: 30min, do: stroll, one_of: [{go: work}, {go: porch, if_full: skip}]}
      - {arrive_by: 13:00, when: $town.takings > 50, go: green, do: idle}
  - {role: guard, schedule: [{at: 6:00, go: green, do: idle, interruptible: false}]}
  - {role: sleeper, home: house, schedule: [{at: 6:00, go: home, do: sleep}, {at: 8:30, go: green, do: idle}]}
  - {role: dancer, name: Lise, home: house, present: fair, schedule: [{at: 6:00, go: stage, do: dance}]}
)";
constexpr proto::NpcId kGuard = 5;
constexpr proto::NpcId kSleeper = 6;
constexpr proto::NpcId kLise = 7;

TEST(Overrides, TakeThoseOutOfDoorsWithinCapacityAndLetThemResume) {
  Scene scene(kWatchedTown);
  scene.run_until("08:45");
  const auto started = scene.notes("override_started");
  ASSERT_EQ(started.size(), 3U);
  for (const Scene::NoteEntry& note : started) {
    EXPECT_EQ(note.text("override"), "shelter");
    EXPECT_LT(note.id, kGuard);
    EXPECT_GE(note.at, moment("08:00"));
    EXPECT_LE(note.at, moment("08:11"));
  }
  EXPECT_NE(started[0].tick, started[1].tick);
  EXPECT_EQ(count_with_status(scene.town, "idle at porch, because of the override shelter"), 3);
  EXPECT_EQ(count_with_status(scene.town, "buy at market"), 2);
  EXPECT_EQ(scene.measure("override_npcs", "shelter"), 3);

  scene.run_until("09:45");
  EXPECT_EQ(scene.notes("override_ended").size(), 3U);
  EXPECT_EQ(count_with_status(scene.town, "buy at market"), 5);
  EXPECT_THAT(scene.entries(TraceEvent::Kind::kWaitingStarted), IsEmpty());
}

TEST(Overrides, TakeOneWhoComesOutWhileTheyHold) {
  Scene scene(absl::StrReplaceAll(kWatchedTown, {{"[idler, guard, sleeper]", "sleeper"}}));
  scene.run_until("08:29");
  EXPECT_TRUE(scene.town.explain(kSleeper).indoors);
  scene.run_until("08:31");
  EXPECT_THAT(scene.town.explain(kSleeper).status, HasSubstr("override shelter"));
}

TEST(Overrides, TheFirstTrueOneWinsAndForceLeavesSleepersInside) {
  Scene scene(kWatchedTown);
  scene.run_until("08:20");
  int came_out = 0;
  scene.on_tick = [&](const proto::Changes& changes) { came_out += changes.appeared.size(); };
  scene.order(orders::set_town("curfew", true));
  scene.run_until("11:00");
  EXPECT_EQ(came_out, 0);
  EXPECT_EQ(scene.town.counters().indoors, 7U);
  EXPECT_EQ(scene.town.explain(kGuard).status, "idle at green");
  EXPECT_THAT(scene.entries(TraceEvent::Kind::kRowMissed), IsEmpty());
  scene.order(orders::set_town("curfew", false));
  scene.run_until("12:00");
  EXPECT_EQ(scene.count_doing("stroll"), 5);
  scene.town.check_invariants();
}

TEST(Overrides, TakeSpectatorsButWaitForTheGamesHold) {
  Scene scene(world_from(kWatchedTown), {.threads = 1, .start_day = 2});
  scene.run_until("07:30", 2);
  ASSERT_EQ(scene.count_doing("watch"), 4);
  scene.order(orders::hold(0, 600));
  scene.order(orders::set_town("curfew", true));
  scene.run_until("08:30", 2);
  EXPECT_EQ(scene.town.counters().indoors, 6U);
  EXPECT_EQ(scene.town.explain(0).status, "held by the game");
  scene.order(orders::release(0));
  scene.run_until("09:30", 2);
  EXPECT_EQ(scene.town.counters().indoors, 7U);
  EXPECT_EQ(scene.town.counters().slots_held, 0U);
}

TEST(Overrides, FollowAnAttributeAndTheClock) {
  Scene scene(kWatchedTown);
  scene.order(orders::set_number(2, "fever", 39));
  EXPECT_THAT(scene.town.explain(2).status, HasSubstr("override ill"));
  scene.set_clock("19:58", 1);
  EXPECT_TRUE(scene.town.explain(2).indoors);
  scene.run_until("20:01");
  EXPECT_FALSE(scene.town.explain(2).indoors);
}

TEST(Overrides, LookAtNobodyWhileNothingThatTheyReadChanges) {
  Scene scene(absl::StrReplaceAll(
      kWatchedTown,
      {{"count: 5", "count: 40000"}, {"[40, 40]", "[900, 900]"}, {"radius: 5}", "radius: 400}"}}));
  for (int tick = 0; tick < 8; ++tick) {
    scene.tick();
    ASSERT_EQ(scene.measure("npcs_awaiting_conditions"), 0);
  }
  scene.order(orders::set_town("curfew", true));
  EXPECT_GT(scene.measure("npcs_awaiting_conditions"), 30'000);
}

TEST(Overrides, InALargeTownThoseNearAPlayerReactFirst) {
  Scene scene(world_from(absl::StrReplaceAll(kWatchedTown, {{"count: 5", "count: 40000"},
                                                            {"[40, 40]", "[900, 900]"},
                                                            {"radius: 5}", "radius: 800}"}})),
              {.threads = 1, .full_detail_npcs_max = 1000});
  constexpr proto::NpcId kLast = 39'999;
  scene.tick(
      {proto::PlaceAvatar{.avatar = 1, .position = *scene.position(kLast), .view_range_m = 10}});
  scene.run_ticks(20);
  scene.order(orders::set_town("curfew", true));
  scene.run_ticks(4);
  EXPECT_THAT(scene.town.explain(kLast).status, HasSubstr("override curfew"));
  EXPECT_GT(scene.measure("npcs_awaiting_conditions"), 30'000);
}

TEST(Overrides, AReloadFollowsAnEditOrARemoval) {
  const auto world = world_from(kWatchedTown);
  Scene scene(world);
  scene.order(orders::set_town("curfew", true));
  scene.run_until("07:50");
  const auto after = [&](absl::string_view from, absl::string_view to) {
    Simulation town(world_from(absl::StrReplaceAll(kWatchedTown, {{from, to}}), {}, world),
                    {.threads = 1}, scene.town);
    town.tick();
    town.check_invariants();
    return town.explain(0).status;
  };
  EXPECT_THAT(after("takings: 0", "takings: 1"),
              HasSubstr("indoors, because of the override curfew"));
  EXPECT_THAT(after("go: home, do: sleep, force", "go: green, do: idle, force"),
              HasSubstr("on the way to green"));
  EXPECT_THAT(after("  - {name: curfew", "# "), HasSubstr("market"));
}

TEST(Overrides, MistakesGiveTheRemedy) {
  const auto problems = [](absl::string_view from, absl::string_view to) {
    return problems_of(absl::StrReplaceAll(kWatchedTown, {{from, to}}));
  };
  EXPECT_THAT(problems("except: [guard]", "except: [gaurd]"), HasSubstr("did you mean 'guard'?"));
  EXPECT_THAT(problems("except: [guard], ", ""), HasSubstr("list 'guard' under 'except'"));
  EXPECT_THAT(problems("when: rain", "when: players_near(5) > 0"),
              HasSubstr("so it cannot use 'players_near'"));
  EXPECT_THAT(problems("name: ill", "name: shelter"), HasSubstr("is also named 'shelter'"));
  EXPECT_THAT(problems("Lise, home: house", "Lise"), HasSubstr("through the door of their home"));
}

TEST(Presence, AnNpcComesAndGoesThroughItsDoorAndKeepsItsState) {
  Scene scene(kWatchedTown);
  EXPECT_EQ(scene.town.explain(kLise).status, "out of the town, because `fair` is false");
  EXPECT_THAT(scene.entries(TraceEvent::Kind::kActivityStarted, "dance"), IsEmpty());
  EXPECT_EQ(scene.measure("absent_npcs"), 1);
  const glm::vec3 door = scene.town.explain(kLise).position;
  scene.order(orders::set_number(kLise, "fever", 3));
  scene.set_clock("23:59", 1);
  scene.run_until("00:00", 2);
  EXPECT_LT(nav::distance_between(scene.position(kLise).value(), door), 0.5);
  scene.run_until("01:00", 2);
  EXPECT_EQ(scene.activity(kLise), "dance");
  EXPECT_EQ(attributes_of(scene.town, kLise)["fever"], "3");
  EXPECT_EQ(scene.measure("absent_npcs"), 0);

  scene.set_clock("23:59", 2);
  scene.run_until("00:01", 3);
  EXPECT_THAT(scene.town.explain(kLise).status, HasSubstr("on the way out of the town"));
  EXPECT_EQ(scene.town.counters().open_events, 0U);
  scene.run_until("01:00", 3);
  EXPECT_FALSE(scene.position(kLise));
  scene.set_clock("12:00", 2);
  EXPECT_EQ(scene.activity(kLise), "dance");
  scene.town.check_invariants();
}

TEST(ShownValues, ComeWithEachAppearanceAndOnEachChange) {
  const auto world = world_from(kWatchedTown);
  Scene scene(world);
  std::vector<std::string> sent;
  scene.on_tick = [&](const proto::Changes& changes) {
    for (const auto& [npc, property, value] : changes.properties) {
      const std::string& name = world->properties[property].name;
      if (npc == 0) sent.push_back(name + " " + std::get<std::string>(value));
      if (name == "curfew") sent.push_back(fmt::format("curfew {}", std::get<bool>(value)));
    }
  };
  scene.run_until("07:30");
  scene.order(orders::set_town("curfew", true));
  scene.run_until("08:30");
  scene.order(orders::set_town("curfew", false));
  EXPECT_THAT(sent, ElementsAre("curfew false", "carrying nothing", "carrying basket",
                                "curfew true", "curfew false", "carrying basket"));
  EXPECT_THAT(problems_of(kSmallGround + "attributes: {bag: {value: [1], shown: true}}"),
              HasSubstr("remove 'shown'"));
}

Script changing_orders(std::uint64_t seed) {
  return [seed](const Simulation& town) -> std::vector<proto::Command> {
    Random random(seed, town.current_tick(), 0);
    const auto command = [](const v1::Order& order) {
      return std::vector<proto::Command>{proto::Order{1, std::make_shared<v1::Order>(order)}};
    };
    switch (random.below(250)) {
      case 0:
        return command(orders::set_town("curfew", random.below(2) == 0));
      case 1:
        return command(orders::set_weather(std::array{"", "rain", "clear"}.at(random.below(3))));
      case 2:
        return command(orders::set_number(random.below(8), "fever", random.below(80)));
      case 3:
        return command(orders::hold(random.below(8), 3));
      case 4:
        return command(orders::spawn(random.below(2) == 0 ? "dancer" : "idler"));
      case 5:
        return {proto::SetClock{{1 + random.below(3), 3600.0 * (6 + random.below(8)) - 60}}};
      default:
        return {};
    }
  };
}

TEST(ChangingTown, GoesOnExactlyAfterASave) {
  const auto world = world_from(kWatchedTown);
  for (std::uint64_t seed = 1; seed <= seed_count(3); ++seed) {
    Simulation town(world, {.threads = 1});
    EXPECT_EQ(first_difference(world, town, {.ticks = 2500, .script = changing_orders(seed)}), "")
        << seed;
    town.check_invariants();
  }
}

TEST(ChangingTown, AReloadDisturbsNobodyAndLeaksNothing) {
  for (std::uint64_t seed = 1; seed <= seed_count(3); ++seed) {
    auto world = world_from(kWatchedTown);
    auto town = std::make_unique<Simulation>(world, Options{.threads = 1});
    const Script script = changing_orders(seed);
    for (int round = 0; round < 15; ++round) {
      for (int tick = 0; tick < 200; ++tick) town->tick(script(*town));
      world = world_from(kWatchedTown, {}, world);
      auto next = std::make_unique<Simulation>(world, Options{.threads = 1}, *town);
      next->check_invariants();
      for (const proto::NpcId npc : world->living_npcs()) {
        ASSERT_EQ(next->explain(npc).status, town->explain(npc).status) << seed << " " << npc;
      }
      town = std::move(next);
    }
  }
}

TEST(ChangingTown, AForgedSaveIsRefusedOrRuns) {
  const auto world = world_from(kWatchedTown);
  Scene scene(world);
  scene.run_until("08:05");
  EXPECT_GT(count_refused_forgeries(world, save_of(scene.town), 300), 0);
}

}  // namespace
}  // namespace townsfolk::sim
