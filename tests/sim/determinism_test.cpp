#include <absl/strings/str_replace.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "tests/sim/scene.h"
#include "tests/support/files.h"

namespace townsfolk::sim {
namespace {

constexpr const char* kBusyTown = R"(
seed: 3
clock: {start: "08:59", day_length: 24min}
map: {size: [200, 200]}
places:
  - {tags: house, count: 300, radius: 2, indoors: true}
  - {tags: stall, count: 100, capacity: 1}
  - {tags: park, count: 20, radius: 20}
  - {tags: stage, count: 9, capacity: 1, slots: {ring: 12}, event: {when: dance}}
schedules:
  walker: [{at: "09:00", spread: 5min, go: park, do: stroll}, {at: "09:20", go: home, do: sleep}]
people:
  - {role: dancer, count: 9, schedule: [{at: 0:00, go: stage, do: dance}]}
  - {role: walker, count: 5000, home: house, schedule: walker}
  - role: merchant
    count: 120
    home: house
    schedule: [{arrive_by: 9:30, go: stall, do: keep_stall}, {at: 20:00, go: home, do: sleep}]
)";

// With a player who walks through it.
std::uint64_t hash_after(const std::shared_ptr<const world::World>& world, const Options& options,
                         int ticks) {
  Simulation town(world, options);
  for (int tick = 0; tick < ticks; ++tick) {
    town.tick({proto::PlaceAvatar{
        .avatar = 1, .position = {80 + 0.07F * tick, 0, 100}, .view_range_m = 40}});
  }
  return town.state_hash();
}

TEST(SlowDeterminism, OneHashOnAnyThreadsAndVectorWidth) {
  const auto world = world_from(kBusyTown);
  for (const std::int64_t full_detail_npcs_max : {100'000, 0}) {
    const auto hash_on = [&](int threads) {
      return hash_after(world, {threads, full_detail_npcs_max}, 500);
    };
    const std::uint64_t expected = hash_on(1);
    EXPECT_EQ(hash_on(2), expected);
    EXPECT_EQ(hash_on(4), expected);
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_EQ(hash_on(2), expected) << hwy::TargetName(target);
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(Determinism, TheHashFollowsTheStateAndNotTheSpelling) {
  const auto hash_of =
      [](std::initializer_list<std::pair<absl::string_view, absl::string_view>> edits) {
        const std::string small = absl::StrReplaceAll(kBusyTown, {{"5000", "50"}, {"120", "10"}});
        return hash_after(world_from(absl::StrReplaceAll(small, edits)), {.threads = 1}, 150);
      };
  const std::uint64_t plain = hash_of({});
  EXPECT_EQ(hash_of({{"\"09:00\"", "9am"}, {"5min", "300s"}, {"\n", " # note\r\n"}}), plain);
  EXPECT_EQ(hash_of({{R"({at: "09:00", spread: 5min, go: park, do: stroll}, )", ""},
                     {"do: sleep}]\npeople",
                      "do: sleep}, {at: 9:00, spread: 5min, go: park, do: stroll}]\npeople"}}),
            plain);
  EXPECT_NE(hash_of({{"seed: 3", "seed: 4"}}), plain);
  EXPECT_NE(hash_of({{"5min", "6min"}}), plain);
}

TEST(SlowChanges, KeepAReaderWithinTenCentimetresOfTheTruth) {
  Scene scene(absl::StrReplaceAll(kBusyTown, {{"5000", "500"}}));
  std::map<world::NpcId, std::pair<proto::Anchor, proto::Doing>> replica;
  scene.on_tick = [&](const proto::Changes& changes) {
    for (const auto& each : changes.disappeared) ASSERT_EQ(replica.erase(each.npc), 1U);
    for (const auto& each : changes.appeared) {
      ASSERT_TRUE(replica.try_emplace(each.npc, each.anchor, each.doing).second);
    }
    for (const auto& each : changes.anchors) replica.at(each.npc).first = each.anchor;
    for (const auto& each : changes.doings) replica.at(each.npc).second = each.doing;
    const proto::Truth truth = scene.town.truth();
    ASSERT_EQ(truth.size(), replica.size());
    for (const proto::TrueNpc& npc : truth) {
      const auto& [anchor, doing] = replica.at(npc.npc);
      ASSERT_LE(nav::distance_between(proto::position_at(anchor, changes.tick), npc.position),
                proto::kAnchorToleranceM + 0.001);
      ASSERT_EQ(doing.activity, npc.activity);
      ASSERT_EQ(doing.animation, npc.animation);
    }
  };
  scene.run_until("09:40");
  scene.set_clock("09:10", 3);
  scene.run_ticks(100);
}

TEST(OutsideSquare, LivesThroughADay) {
  SKIP_WITHOUT_SHARED_DATA();
  Scene scene(world::load_world(test::shared_folder() / "worlds/square.yaml").world);
  EXPECT_EQ(scene.count_doing("patrol"), 2);
  EXPECT_EQ(scene.count_doing("sleep"), 63);
  scene.run_until("11:00");
  EXPECT_EQ(scene.count_doing("keep_stall"), 2);
  EXPECT_EQ(scene.count_doing("dance"), 1);
  EXPECT_EQ(scene.count_doing("watch"), 12);
  EXPECT_EQ(scene.count_doing("stroll"), 48);
  scene.run_until("13:00");
  EXPECT_EQ(scene.count_doing("stroll"), 61);
  scene.run_until("21:00");
  EXPECT_EQ(scene.count_doing("sleep"), 65);
  EXPECT_TRUE(scene.entries(TraceEvent::Kind::kRowMissed).empty());
}

}  // namespace
}  // namespace townsfolk::sim
