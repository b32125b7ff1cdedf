#include <algorithm>

#include "tests/life/creature_worlds.h"

namespace townsfolk::sim {
namespace {

// These creatures try to mate in every behaviour, so only the rule can stop them.
std::string eager(const std::string& habitat, const std::string& more) {
  return creature_world(habitat,
                        "{name: minnow, lives_in: pool, count: 40, lifespan: 2h, "
                        "templates: {school: court, feed: court, flee: court}, " +
                            more + "}");
}

double total_of(const Scene& scene, std::string_view event, std::string_view key) {
  double total = 0;
  for (const Scene::NoteEntry& note : scene.notes(event)) total += note.number(key);
  return total;
}

TEST(SlowMating, IsOnlyByThoseInTheirPrime) {
  Scene scene(eager(pool(), "cap: 100, feeding: {digestion: 100d}, mating: {libido_rise: 2min}"));
  scene.run_until("11:00");
  std::map<proto::NpcId, Scene::NoteEntry> births;
  for (const Scene::NoteEntry& note : scene.notes("born")) births[note.id] = note;
  std::vector<double> ages;
  for (const Scene::NoteEntry& note : scene.notes("mated")) {
    if (!births.contains(note.id)) continue;
    const Scene::NoteEntry& birth = births[note.id];
    ages.push_back(static_cast<double>(note.at.ms - birth.at.ms) / 1000 /
                   birth.number("lifespan_s"));
  }
  ASSERT_GT(ages.size(), 300);
  EXPECT_THAT(std::ranges::min(ages), testing::AllOf(testing::Ge(0.157), testing::Lt(0.18)));
  EXPECT_THAT(std::ranges::max(ages), testing::AllOf(testing::Le(0.843), testing::Gt(0.82)));
  EXPECT_GT(tally(scene, "died", "cause")["old_age"], 50);
}

TEST(Mating, StopsWithHunger) {
  // With no tree that eats, all are hungry from 08:07.
  Scene scene(
      eager(pool(), "feeding: {digestion: 10min, starves_after: 9}, mating: {libido_rise: 1min}"));
  scene.run_until("08:20");
  const std::vector<Scene::NoteEntry> matings = scene.notes("mated");
  ASSERT_GT(matings.size(), 6);
  EXPECT_LT(matings.back().at, moment("08:07"));
}

TEST(Mating, StopsWithFearAndForAWhileAfter) {
  Scene scene(eager("{name: pool, at: [15, 20], radius: 3, heights: [-1, 0]}",
                    "feeding: {digestion: 100d}, mating: {libido_rise: 1min}, "
                    "fear: {distance: 9, half_life: 4s}, senses: {hearing: 9}"));
  scene.tick({proto::PlaceAvatar{1, {15, 0, 20}, {}, {1, 0}, 20}});
  scene.run_ticks(400);
  scene.tick({proto::RemoveAvatar{1}});
  const proto::Tick gone = scene.town.current_tick();
  scene.run_ticks(400);
  std::vector<Scene::NoteEntry> matings = scene.notes("mated");
  // The player is first perceived on the fourth tick.
  std::erase_if(matings, [](const auto& note) { return note.tick <= 4; });
  ASSERT_GT(matings.size(), 10);
  // Fear falls from 1 to 0.2 in 2.3 half-lives, which is 186 ticks.
  EXPECT_THAT(matings.front().tick - gone, testing::AllOf(testing::Ge(182), testing::Le(260)));
}

TEST(SlowSpawning, EachKindOfSiteWithEachFormOfBrood) {
  const std::vector<std::string> kinds = {"open_water", "plants", "bottom", "stones", "shells"};
  const auto place_of = [](int kind) { return glm::vec3(9 + 3 * kind, kind == 0 ? -1.5 : -3, 20); };
  std::string sites;
  for (int kind = 0; kind < 5; ++kind) {
    sites +=
        "{kind: " + kinds[kind] + ", radius: 0.5, at: [" + std::to_string(9 + 3 * kind) + ", 20]},";
  }
  for (int kind = 0; kind < 5; ++kind) {
    for (const std::string form : {"eggs", "live_young", "eggs_inside"}) {
      SCOPED_TRACE(kinds[kind] + " " + form);
      Scene scene(creature_world(pool("food: 500, sites: [" + sites + "]"),
                                 minnows("count: 16, spawning: {term: 10min, site: " + kinds[kind] +
                                         ", form: " + form + "}")));
      scene.run_until("08:40");
      ASSERT_GT(scene.notes("born").size(), 4);
      for (const Scene::NoteEntry& note : scene.notes("born")) {
        EXPECT_LT(glm::distance(note.position, place_of(kind)), 1.6);
      }
      const auto minutes = [&](std::string_view from, std::string_view to) {
        return static_cast<double>(scene.notes(to).front().at.ms -
                                   scene.notes(from).front().at.ms) /
               60'000;
      };
      EXPECT_NEAR(minutes("spawned", "born"), form == "eggs" ? 10 : 0, 0.1);
      EXPECT_EQ(minutes("mated", "spawned") >= 10, form != "eggs");
    }
  }
}

// The share of eggs that hatched, and how many times a mother took up guarding.
std::pair<double, int> hatching_with(const std::string& mother) {
  Scene scene(creature_world(
      pool(), minnows("count: 60, cap: 5000, feeding: {digestion: 100d}, spawning: {mother: " +
                      mother + "}")));
  scene.run_until("08:25");
  const double laid = total_of(scene, "spawned", "brood") - census_of(scene).species(0).eggs();
  return {scene.measure("creature_births_total") / laid,
          tally(scene, "behaviour_started", "behaviour")["guard"]};
}

TEST(Spawning, AMotherWhoGuardsLosesFewerEggs) {
  EXPECT_THAT(hatching_with("leaves"), testing::Pair(testing::DoubleNear(0.5, 0.08), 0));
  EXPECT_THAT(hatching_with("guards"), testing::Pair(testing::Gt(0.9), testing::Gt(10)));
}

TEST(Spawning, BroodsAndYoungFollowTheirParentsLength) {
  Scene scene(
      creature_world(pool("food: 99999"),
                     minnows("count: 300, cap: 9000, variation: 0.2, feeding: {digestion: 100d}, "
                             "spawning: {brood: 40, form: live_young}")));
  std::map<proto::NpcId, double> lengths_m;
  for (const proto::Appearance& fish : scene.tick().appeared)
    lengths_m[fish.npc] = fish.length_mm / 1000.0;
  scene.run_until("08:18");
  ASSERT_GT(scene.notes("spawned").size(), 8);
  for (const Scene::NoteEntry& note : scene.notes("spawned")) {
    EXPECT_NEAR(note.number("brood"), 40 / 0.2 * lengths_m.at(note.id), 1.2);
  }
  double likeness = 0;
  double spread = 0;
  for (const Scene::NoteEntry& note : scene.notes("born")) {
    const double mother_m = lengths_m.at(static_cast<proto::NpcId>(note.number("mother"))) - 0.2;
    likeness += mother_m * (note.number("length_m") - 0.2);
    spread += mother_m * mother_m;
  }
  // She is half of the parents, and 0.7 of their difference is inherited.
  EXPECT_NEAR(likeness / spread, 0.35, 0.12);
}

TEST(Spawning, KeepsToTheCapAndToASitesRoom) {
  Scene scene(creature_world(pool("food: 500, sites: [{kind: open_water, room: 2}]"),
                             minnows("count: 40, cap: 44")));
  scene.on_tick = [&](const proto::Changes&) {
    const v1::Census census = census_of(scene);
    ASSERT_LE(census.species(0).population(), 44);
    ASSERT_LE(census.habitats(0).sites(0).clutches(), 2);
  };
  scene.run_until("08:30");
  EXPECT_GT(scene.measure("creature_births_capped_total"), 0);
}

TEST(Hunting, PreyAreEatenAndClientsAreToldWhy) {
  Scene scene(creature_world(
      pool(),
      minnows() +
          "{name: pike, lives_in: pool, lifespan: 2h, length: 0.5, count: 4, eats: minnow}"));
  std::map<proto::Disappearance::Reason, int> reasons;
  int births = 0;
  scene.on_tick = [&](const proto::Changes& changes) {
    for (const proto::Disappearance& gone : changes.disappeared) ++reasons[gone.reason];
    births += std::ranges::count(changes.appeared, proto::Appearance::Reason::kBorn,
                                 &proto::Appearance::reason);
  };
  scene.run_until("08:40");
  EXPECT_GT(reasons[proto::Disappearance::Reason::kEaten], 5);
  EXPECT_EQ(reasons[proto::Disappearance::Reason::kEaten], tally(scene, "died", "cause")["eaten"]);
  EXPECT_GT(reasons[proto::Disappearance::Reason::kOldAge], 0);
  EXPECT_EQ(reasons[proto::Disappearance::Reason::kOldAge],
            tally(scene, "died", "cause")["old_age"]);
  EXPECT_EQ(births, scene.measure("creature_births_total"));
  EXPECT_GT(census_of(scene).ledger().returned(), 0);
}

TEST(Hunting, NobodyIsCaughtAmongPlants) {
  Scene scene(creature_world(
      pool("food: 500, sites: [{kind: open_water}, {kind: plants, radius: 20}]"),
      minnows() + "{name: pike, lives_in: pool, lifespan: 2h, count: 4, eats: minnow}"));
  scene.run_until("08:55");
  EXPECT_EQ(tally(scene, "died", "cause")["eaten"], 0);
  EXPECT_GT(tally(scene, "died", "cause")["starved"], 0);
}

}  // namespace
}  // namespace townsfolk::sim
