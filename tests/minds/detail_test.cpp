// Minds in a town that is too large for full detail everywhere.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "tests/minds/mind_scene.h"
#include "tests/scene/round_trip.h"

namespace townsfolk::sim {
namespace {

const Options kFullDetail{.threads = 1};
const Options kLargeTown{.threads = 1, .full_detail_npcs_max = 0};

// Two commons that are far apart, with strollers on each and some who stand all day.
std::shared_ptr<const world::World> two_commons(int each, const std::string& minds = "") {
  return world_from(fmt::format(R"(
clock: {{start: '08:00', day_length: 2h}}
map: {{size: [400, 80]}}
places:
  - {{name: west, at: [40, 40], radius: 30}}
  - {{name: east, at: [360, 40], radius: 30}}
people:
  - {{role: folk, count: {0}, schedule: [{{at: "00:00", go: west, do: stroll}}]}}
  - {{role: folk, count: {0}, schedule: [{{at: "00:00", go: east, do: stroll}}]}}
  - {{role: folk, count: {1}, schedule: [{{at: "00:00", go: east, do: idle, interruptible: false}}]}}
minds:
  roles: {{folk: {{}}}}
  {2}
)",
                                each, each / 10, minds));
}

std::map<std::string, double> figures_after_a_bang(const Options& options) {
  MindScene scene(two_commons(300), options);
  scene.run_s(60);
  for (const float x : {25.0F, 55.0F, 345.0F, 375.0F}) scene.emit("bang", x, 40);
  scene.run_s(600);
  std::map<std::string, double> figures;
  for (const char* name : {"conversations_total", "tellings_total", "glances_total"})
    figures[name] = scene.measure(name);
  for (proto::NpcId npc = 0; npc < scene.town.npc_count(); ++npc) {
    const v1::MindView mind = scene.mind(npc);
    figures["memories"] += mind.cells_used();
    figures["wish for company"] += mind.motives(2).level();
  }
  return figures;
}

TEST(SlowMindDetail, UnwatchedMindsLiveAsWatchedOnesDoWithFarFewerGlances) {
  auto unwatched = figures_after_a_bang(kLargeTown);
  for (const auto& [name, watched] : figures_after_a_bang(kFullDetail)) {
    ASSERT_GT(watched, 100) << name;
    if (name == "glances_total") {
      EXPECT_LT(unwatched[name], watched / 5);
    } else {
      EXPECT_NEAR(unwatched[name] / watched, 1, 0.15) << name;
    }
  }
}

TEST(MindDetail, OnlyThoseWhomAClientWatchesStopToTalk) {
  constexpr proto::NpcId kEach = 100;
  MindScene scene(two_commons(kEach), kLargeTown);
  scene.tick({proto::PlaceAvatar{
      .avatar = 1, .position = {40, 0, 40}, .view_range_m = 50, .spectator = true}});
  scene.run_s(30);
  const std::vector<Scene::NoteEntry> talks = scene.notes("talked");
  const auto west_talks =
      std::ranges::count_if(talks, [](const auto& talk) { return talk.id < kEach; });
  EXPECT_GT(west_talks, 20);
  EXPECT_GT(std::ssize(talks) - west_talks, 20);
  EXPECT_EQ(scene.measure("unwatched_conversations_total") * 2, std::ssize(talks) - west_talks);
  const std::vector<Scene::Entry> stops = scene.entries(TraceEvent::Kind::kActivityStarted, "talk");
  EXPECT_GE(std::ssize(stops), west_talks);
  EXPECT_TRUE(std::ranges::all_of(stops, [](const auto& stop) { return stop.npc < kEach; }));
}

TEST(MindDetail, AnUnwatchedNpcTakesFrightAndCalmsDown) {
  MindScene scene(two_commons(10), kLargeTown);
  scene.run_s(10);
  const glm::vec3 at = scene.position(0).value();
  scene.emit("bang", at.x + 1, at.z);
  scene.run_s(5);
  EXPECT_GT(scene.distance_m(0, at.x + 1, at.z), 5);
  EXPECT_NE(scene.doings[0].feeling.emotion, 0);
  scene.run_s(80);
  EXPECT_EQ(scene.doings[0].feeling.emotion, 0);
}

// Hunger starts at 0.2, and reaches the urge after half a game hour, which is 150 s.
constexpr const char* kHunger = R"(motives: {hunger: {rise: 1.2, errand: eat}}
  errands: {eat: {do: idle, for: 5s}}
  conversation: {chance: 0})";

TEST(MindDetail, AnUnwatchedNpcFollowsAnUrgeOnTime) {
  MindScene scene(two_commons(10, kHunger), kLargeTown);
  scene.run_s(160);
  const std::vector<Scene::NoteEntry> starts = scene.notes("errand_started");
  ASSERT_EQ(starts.size(), 20U);
  for (const Scene::NoteEntry& start : starts)
    EXPECT_NEAR(static_cast<double>(start.tick) / proto::kTicksPerSecond, 151, 1.1);
}

TEST(SlowMindDetail, AWholeTownThatWantsAnErrandAtOnceIsSpreadOverTicks) {
  constexpr int kEach = 15'000;
  MindScene scene(two_commons(kEach, R"(motives: {hunger: {start: 0.9, errand: eat}}
  errands: {eat: {do: idle, for: 60s}}
  glance: 0.25s
  conversation: {chance: 0})"),
                  kLargeTown);
  double errands = 0;
  double glances = 0;
  for (int tick = 0; tick < 200; ++tick) {
    scene.tick();
    const double errands_before = std::exchange(errands, scene.measure("errands_total"));
    EXPECT_LE(errands - errands_before, 256);
    const double glances_before = std::exchange(glances, scene.measure("glances_total"));
    EXPECT_LE(glances - glances_before, 4096);
  }
  EXPECT_EQ(errands, 2 * kEach);
  EXPECT_GT(scene.measure("glances_postponed_total"), 0);
}

TEST(SlowMindDetail, WatchedNpcsWithAnEmotionGlanceWhateverTheBudget) {
  const auto most_glances_in_a_tick = [](float spectator_x) {
    MindScene scene(two_commons(15'000, R"(emotions: {fear: {react: null}}
  contagion: {share: 0}
  glance: 0.25s
  conversation: {chance: 0})"),
                    kLargeTown);
    scene.tick({proto::PlaceAvatar{
        .avatar = 1, .position = {spectator_x, 0, 40}, .view_range_m = 50, .spectator = true}});
    scene.run_s(2);
    for (const float x : {25.0F, 55.0F}) {
      for (const float z : {25.0F, 55.0F}) scene.emit("bang", x, z);
    }
    double most = 0;
    for (int tick = 0; tick < 40; ++tick) {
      const double before = scene.measure("glances_total");
      scene.tick();
      most = std::max(most, scene.measure("glances_total") - before);
    }
    return most;
  };
  EXPECT_GT(most_glances_in_a_tick(40), 4096);
  EXPECT_EQ(most_glances_in_a_tick(200), 4096);
}

TEST(MindDetail, AnNpcWithNoPlaceForItsErrandDoesNotTryAtEveryGlance) {
  MindScene scene(world_from(open_world(R"(
places: [{name: post, at: [27, 20]}, {name: stall, at: [30, 20]}]
people: [{role: folk, schedule: [{at: "00:00", go: post, do: stand}]}]
minds:
  roles: {folk: {spread: 0}}
  emotions: {fear: {react: null}}
  motives: {hunger: {rise: 12, errand: eat}}
  errands: {eat: {go: stall, do: idle}}
  conversation: {chance: 0}
)")),
                  kLargeTown);
  scene.run_s(1);
  scene.emit("bang", 30, 20);
  scene.run_s(300);
  const double glances_before = scene.measure("glances_total");
  scene.run_s(200);
  ASSERT_GT(scene.mind(0).motives(0).level(), 0.9);
  EXPECT_EQ(scene.measure("errands_total"), 0);
  EXPECT_LT(scene.measure("glances_total") - glances_before, 25) << "it had 100 turns";
}

TEST(MindDetail, AFoeIsNoticedFromBeyondAttention) {
  MindScene scene(world_from(open_world(R"(
places: [{name: post, at: [30, 20]}]
people: [{role: keeper, schedule: [{at: "00:00", go: post, do: stand}]}]
minds: {roles: {keeper: {}}, emotions: {hate: {react: null}, anger: {react: null}}}
)")),
                  kLargeTown);
  scene.place_player(1, 32, 20);
  scene.emit("blow", 31, 20, {.by_avatar = 1, .to_npc = 0});
  scene.remove_player(1);
  scene.run_s(200);
  ASSERT_EQ(scene.feeling(0, "hate"), 0);
  scene.place_player(1, 45, 20);
  scene.run_s(3);
  EXPECT_GT(scene.feeling(0, "hate"), 0);
}

TEST(SlowMindDetail, IsDeterministicAndGoesOnFromASaveAsItWouldHave) {
  std::vector<std::uint64_t> hashes;
  for (const int threads : {1, 3}) {
    const Options options{.threads = threads, .full_detail_npcs_max = 0};
    MindScene scene(two_commons(3000, "glance: 0.25s"), options);
    scene.place_player(1, 40, 40);
    scene.emit("bang", 360, 40);
    scene.run_s(3);
    hashes.push_back(scene.town.state_hash());
  }
  EXPECT_EQ(hashes[0], hashes[1]);

  MindScene scene(
      two_commons(100, "motives: {hunger: {rise: 10, errand: eat}}\n  errands: {eat: {do: idle}}"),
      kLargeTown);
  scene.place_player(1, 40, 40);
  scene.emit("bang", 360, 40);
  EXPECT_EQ(first_difference(scene.rules, scene.town,
                             {.ticks = 1500, .every_ticks = 173, .options = kLargeTown}),
            "");
}

}  // namespace
}  // namespace townsfolk::sim
