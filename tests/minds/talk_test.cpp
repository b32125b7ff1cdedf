// The clouds, conversation, and the spread of news.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

#include "tests/minds/mind_scene.h"

namespace townsfolk::sim {
namespace {

std::string sociable_world(const std::string& clouds) {
  return open_world(fmt::format(R"(
places: [{{tags: [yard], count: 10, radius: 5, capacity: 3}}]
people: [{{role: folk, count: 30, schedule: [{{at: "00:00", go: yard, do: stroll}}]}}]
minds:
  roles: {{folk: {{senses: {{attention: 5}}}}}}
  clouds: {}
  conversation: {{chance: 0.5, lasts: 3s, cooldown: 40s}}
)",
                                clouds),
                    "48min");
}

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

TEST(SlowConversations, LaterMeetingsAreCloserAndAllAreWithinTheBounds) {
  MindScene scene(sociable_world("true"));
  scene.run_s(900);
  std::map<std::pair<double, double>, int> meetings;
  std::vector<double> first;
  std::vector<double> later;
  double widest_degrees = 0;
  for (const Scene::NoteEntry& talk : scene.notes("talked")) {
    EXPECT_GE(talk.number("distance"), 2 - 1e-3);
    EXPECT_LE(talk.number("distance"), 3.7 + 1e-3);
    widest_degrees = std::max(widest_degrees, std::abs(talk.number("facing")));
    if (talk.id > talk.number("with")) continue;
    (meetings[{talk.id, talk.number("with")}]++ == 0 ? first : later)
        .push_back(talk.number("distance"));
  }
  ASSERT_GE(first.size(), 25U);
  ASSERT_GE(later.size(), 100U);
  RecordProperty("meetings", fmt::format("{} first at {:.2f} m, {} later at {:.2f} m", first.size(),
                                         mean_of(first), later.size(), mean_of(later)));
  EXPECT_LT(mean_of(later), mean_of(first) - 0.25);
  EXPECT_GT(widest_degrees, 5);
  EXPECT_LE(widest_degrees, 15);
}

TEST(Conversations, WithTheCloudsOffStrangersStandAtTheExpectedDistance) {
  MindScene scene(sociable_world("false"));
  scene.run_s(20);
  int strangers = 0;
  for (const Scene::NoteEntry& talk : scene.notes("talked")) {
    EXPECT_EQ(talk.number("facing"), 0);
    if (talk.number("familiarity") > 0) continue;
    EXPECT_NEAR(talk.number("distance"), 3, 0.1);
    ++strangers;
  }
  EXPECT_GE(strangers, 10);
}

struct Crossing {
  float furthest_off_m = 0;
  proto::Tick arrival = 0;
  float miss_m = 0;
};

Crossing cross_the_ground(const std::string& clouds, int seed) {
  MindScene scene(open_world(fmt::format(R"(
seed: {}
places: [{{name: west, at: [10, 40]}}, {{name: east, at: [90, 40]}}]
people: [{{role: folk, schedule: [{{at: "07:00", go: west, do: idle}}, {{at: "08:00:01", go: east, do: stand}}]}}]
minds: {{roles: {{folk: {{}}}}, clouds: {}}}
)",
                                         seed, clouds)));
  Crossing crossing;
  while (scene.activity(0) != "stand" && ++crossing.arrival < 2000) {
    scene.tick();
    crossing.furthest_off_m =
        std::max(crossing.furthest_off_m, std::abs(scene.position(0).value().z - 40));
  }
  crossing.miss_m = scene.distance_m(0, 90, 40);
  return crossing;
}

TEST(Sway, BendsTheWalkAndNeverTheArrival) {
  for (int seed = 1; seed <= 3; ++seed) {
    const Crossing straight = cross_the_ground("false", seed);
    const Crossing swayed = cross_the_ground("true", seed);
    EXPECT_LT(straight.furthest_off_m, 0.35);
    EXPECT_GT(swayed.furthest_off_m, 0.8);
    EXPECT_LE(swayed.miss_m, 0.3);
    EXPECT_LE(std::abs(swayed.arrival - straight.arrival), 10);
  }
}

constexpr const char* kGossipWorld = R"(
places:
  - {name: green, at: [60, 40], radius: 22}
  - {name: lookout, at: [10, 10]}
  - {tags: [house], count: 12, radius: 1, indoors: true}
people:
  - role: folk
    home: house
    schedule: [{at: "07:00", go: lookout, do: stand}, {at: "08:05", go: green, do: stroll}, {at: sunset, go: home, do: sleep}]
  - role: folk
    count: 39
    home: house
    schedule: [{at: sunrise, go: green, do: stroll}, {at: sunset, spread: 1h, go: home, do: sleep}]
minds:
  roles: {folk: {}}
  stimuli: {comet: {loudness: 0}}
)";

// At the default pace of the day, and with the default rules of talk.
TEST(SlowNews, ReachesMostOfAVillageInADayAndFadesWhenItIsNotRetold) {
  constexpr int kVillagers = 40;
  MindScene scene(open_world(kGossipWorld, "48min"));
  const auto knowers_in = [](const Simulation& town) {
    int count = 0;
    for (proto::NpcId npc = 0; npc < kVillagers; ++npc)
      count += strength_in(mind_in(town, npc), "comet") > 0 ? 1 : 0;
    return count;
  };
  scene.run_s(1);
  scene.emit("comet", 14, 10);
  ASSERT_EQ(knowers_in(scene.town), 1);
  scene.run_until("20:00");
  const int at_sunset = knowers_in(scene.town);
  scene.run_until("08:00", 2);
  std::map<proto::NpcId, double> last_heard{{0, 1}};
  for (const Scene::NoteEntry& told : scene.notes("told")) {
    EXPECT_LT(told.number("strength"), last_heard.at(static_cast<proto::NpcId>(told.number("by"))));
    last_heard[told.id] = told.number("strength");
  }
  EXPECT_GT(last_heard.size(), kVillagers * 0.75);
  EXPECT_GT(at_sunset, kVillagers / 2);

  // By now it is too old to be told, so the days may as well go quickly.
  Simulation later(world_from(open_world(kGossipWorld, "10s"), {}, scene.rules), {.threads = 1},
                   scene.town);
  const auto knowers_on = [&](std::int64_t day) {
    while (later.now().day() < day) later.tick();
    return knowers_in(later);
  };
  const int after_a_week = knowers_on(8);
  const int after_a_month = knowers_on(31);
  RecordProperty("news",
                 fmt::format("{} reached; known to {} at sunset, {} on day 8 and {} on day 31",
                             last_heard.size(), at_sunset, after_a_week, after_a_month));
  EXPECT_LT(after_a_week, at_sunset * 3 / 4);
  EXPECT_LT(after_a_month, at_sunset / 4);
  EXPECT_EQ(knowers_on(150), 0);
}

}  // namespace
}  // namespace townsfolk::sim
