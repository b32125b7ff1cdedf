// Districts' changes, cut up by cell and put together again.
#include <gmock/gmock.h>

#include <deque>
#include <glm/geometric.hpp>

#include "server/cluster/replication/cell_feed.h"
#include "server/cluster/replication/cell_merger.h"
#include "tests/cluster/federation.h"
#include "tests/sim/scene.h"

namespace townsfolk::cluster {
namespace {

constexpr const char* kRunners = R"(
clock: {start: "08:00", day_length: 20min}
map: {size: [300, 100]}
places:
  - {tags: house, count: 5, radius: 1, indoors: true}
  - {name: beat, route: [[10, 10], [290, 10], [290, 90], [10, 90]]}
  - {name: stage, at: [148, 50], slots: {ring: 4, radius: 2}, event: {when: dance}}
people:
  - {role: guard, name: Guard, count: 40, speed: 7, schedule: [{at: 7:00, go: beat, do: patrol, interruptible: false}]}
  - {role: dancer, schedule: [{at: 7:00, go: stage, do: dance}]}
  - {role: napper, count: 10, speed: 7, home: house,
     schedule: [{at: 7:00, go: home, do: sleep}, {at: 8:10, spread: 30min, go: stage, do: idle}]}
)";

// A gateway that watches every cell, behind a network in which a test may lose or delay messages.
class Cells : public testing::Test {
 protected:
  Cells() {
    for (DistrictId id = 0; id < 2; ++id) {
      feeds.emplace_back(world_summary, id, 1);
      for (Cell cell = 0; cell < world_summary.grid().size(); ++cell) feeds[id].watch(cell);
    }
    town.after_tick = [this] { relay(); };
  }

  void relay() {
    const proto::Tick tick = town.changes[0].tick;
    for (DistrictId id = 0; id < 2; ++id) {
      for (const Cell cell : merger.out_of_step()) feeds[id].want_copy(cell);
      feeds[id].apply(town.changes[id]);
      feeds[id].publish(tick, [&](const CellUpdate& update) {
        if (random.unit() >= loss) on_the_way[id].push_back(encode(update));
      });
      if (id == late_district && tick % 5 != 0) continue;
      for (const std::string& bytes : std::exchange(on_the_way[id], {}))
        merger.take(decode<CellUpdate>(bytes), tick);
    }
    proto::Changes changes{tick};
    merger.finish_tick(sim::DistrictSet().set(), changes);
    show(changes);
    truth = town.districts[0]->truth();
    std::ranges::copy(town.districts[1]->truth(), std::back_inserter(truth));
  }

  void show(const proto::Changes& changes) {
    now = changes.tick;
    leaves += changes.disappeared.size();
    for (const auto& gone : changes.disappeared) EXPECT_EQ(shown.erase(gone.npc), 1);
    for (const auto& look : changes.appeared) EXPECT_TRUE(shown.emplace(look.npc, look).second);
    for (const auto& moved : changes.anchors) shown.at(moved.npc).anchor = moved.anchor;
    for (const auto& changed : changes.doings) shown.at(changed.npc).doing = changed.doing;
    for (const auto& event : changes.place_events) events_open += event.opened ? 1 : -1;
  }

  int count_mismatches() const {
    int mismatches = std::abs(static_cast<int>(shown.size() - truth.size()));
    for (const proto::TrueNpc& npc : truth) {
      const auto found = shown.find(npc.npc);
      const bool right =
          found != shown.end() && found->second.doing.activity == npc.activity &&
          glm::distance(proto::position_at(found->second.anchor, now), npc.position) < 0.12F;
      mismatches += right ? 0 : 1;
    }
    return mismatches;
  }

  sim::Federation town{sim::world_from(kRunners), 2};
  WorldSummary world_summary{.info = world::describe_for_clients(*town.world), .districts = {2, 1}};
  std::deque<CellFeed> feeds;
  std::array<std::vector<std::string>, 2> on_the_way;
  CellMerger merger;
  Random random{1, 2, 3};
  float loss = 0;
  DistrictId late_district = 2;

  proto::Tick now = 0;
  proto::Truth truth;
  std::map<proto::NpcId, proto::Appearance> shown;
  std::size_t leaves = 0;
  int events_open = 0;
};

TEST_F(Cells, AGatewayHasTheTrueTownAtEveryTickAndNobodyLeavesAtABorder) {
  for (int tick = 0; tick < 1'000; ++tick) {
    town.tick();
    ASSERT_EQ(count_mismatches(), 0) << tick;
  }
  EXPECT_GT(town.crossings, 20);
  EXPECT_EQ(leaves, 0);
  EXPECT_EQ(merger.gaps(), 0);
  EXPECT_EQ(events_open, 1);
}

TEST_F(Cells, NobodyLeavesWhenOneDistrictsMessagesComeLate) {
  for (const DistrictId late : {0U, 1U}) {
    late_district = late;
    town.run(500);
    EXPECT_EQ(count_mismatches(), 0);
  }
  EXPECT_GT(town.crossings, 20);
  EXPECT_EQ(leaves, 0);
}

TEST_F(Cells, LostMessagesAreMended) {
  int mismatches_meanwhile = 0;
  for (int round = 0; round < 8; ++round) {
    loss = round % 2 == 0 ? 0.2F : 1;
    town.run(50);
    mismatches_meanwhile += count_mismatches();
    loss = 0;
    town.run(4 * kCellUpdateEveryTicks);
    ASSERT_EQ(count_mismatches(), 0) << round;
    ASSERT_EQ(events_open, 1);
  }
  EXPECT_GT(mismatches_meanwhile, 0);
  EXPECT_GT(merger.gaps(), 0);
}

TEST_F(Cells, ASilentDistrictsNpcsStandAndAReplacedHolderIsIgnored) {
  town.run(100);
  merger.halt(0, now);
  merger.note_epoch(1, 2, now);
  merger.take({.district = 1, .epoch = 1, .fresh = true, .come = {{{.npc = 999}}}}, now);
  proto::Changes changes{now};
  merger.finish_tick({}, changes);
  show(changes);
  EXPECT_FALSE(shown.contains(999));
  EXPECT_FALSE(changes.anchors.empty());
  for (const auto& [id, look] : shown)
    EXPECT_FALSE(merger.district_of(id) == 0U && look.anchor.moving());
}

TEST(CellUpdate, AThrongIsCutIntoMessagesThatNatsTakes) {
  constexpr proto::NpcId kThrong = 50'000;
  const WorldSummary world_summary{.info = {.high = {60, 0, 60}}};
  proto::Changes changes;
  for (proto::NpcId id = 0; id < kThrong; ++id) {
    changes.appeared.push_back({id});
    changes.names.push_back({id, std::string(id % 100, 'n')});
  }
  CellFeed feed(world_summary, 0, 1);
  feed.apply(changes);
  feed.publish(1, [](const CellUpdate&) { ADD_FAILURE() << "nobody watches"; });
  feed.watch(0);
  CellMerger merger;
  int messages = 0;
  feed.publish(2, [&](const CellUpdate& update) {
    const std::string bytes = encode(update);
    EXPECT_LT(bytes.size(), 1'000'000);
    merger.take(decode<CellUpdate>(bytes), 2);
    ++messages;
  });
  proto::Changes shown{2};
  merger.finish_tick(1, shown);
  EXPECT_GT(messages, 3);
  EXPECT_EQ(shown.appeared.size(), kThrong);
  EXPECT_TRUE(merger.is_in_step());
}

}  // namespace
}  // namespace townsfolk::cluster
