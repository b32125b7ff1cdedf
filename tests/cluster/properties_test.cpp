// Declared properties, from the districts' changes through encoded cell updates to a gateway.
#include <gmock/gmock.h>

#include <deque>

#include "server/cluster/replication/cell_merger.h"
#include "server/cluster/replication/cell_watchers.h"

namespace townsfolk::cluster {
namespace {

using proto::kNoNpc;
using proto::PropertyChange;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;
using enum proto::PropertyType;

constexpr proto::NpcId kAda = 7;
enum : proto::PropertyId { kWet, kCoins, kTitle, kRain };
constexpr auto kGoneElsewhere = proto::Disappearance::Reason::kGoneElsewhere;

proto::Anchor standing_at(float x) { return proto::make_anchor(0, {x, 0, 10}, {}, {1, 0}); }

// Two districts of two cells each, side by side.
class Properties : public testing::Test {
 protected:
  Properties() {
    for (DistrictId id = 0; id < 2; ++id) {
      watchers.emplace_back(summary, id, feeds.emplace_back(summary, id, 1));
    }
    connect_gateway();
    changes[0] = {.appeared = {{.npc = kAda, .anchor = standing_at(10)}},
                  .properties = {{kAda, kWet, true}, {kAda, kCoins, 3}}};
  }

  // Replaces the gateway with one that knows nothing.
  void connect_gateway() {
    merger.emplace();
    ++gateway;
    for (CellWatchers& district : watchers)
      district.hear({gateway, 0, {0, 1, 2, 3}, {0, 1, 2, 3}}, now);
  }

  // Gives what the gateway passes on to its stream.
  proto::Changes tick(bool loses_messages = false) {
    ++now;
    for (DistrictId id = 0; id < 2; ++id) {
      for (const Cell cell : merger->out_of_step()) feeds[id].want_copy(cell);
      feeds[id].apply(std::exchange(changes[id], {}));
      feeds[id].publish(now, [&](const CellUpdate& update) {
        EXPECT_TRUE(update.suits(summary.info));
        if (!loses_messages) merger->take(decode<CellUpdate>(encode(update)), now);
      });
    }
    proto::Changes merged{now};
    merger->finish_tick(0b11, merged);
    return merged;
  }

  const WorldSummary summary = decode<WorldSummary>(
      encode(WorldSummary{.info = {.high = {255, 0, 60},
                                   .roles = {""},
                                   .activities = {""},
                                   .animations = {""},
                                   .emotions = {""},
                                   .expressions = {""},
                                   .properties = {{"wet", kBool},
                                                  {"coins", kInteger},
                                                  {"title", kText},
                                                  {"rain", kNumber, proto::PropertyScope::kWorld}}},
                          .districts = {2, 1}}));
  std::deque<CellFeed> feeds;
  std::deque<CellWatchers> watchers;
  std::optional<CellMerger> merger;
  std::array<proto::Changes, 2> changes;
  std::uint64_t gateway = 0;
  proto::Tick now = 0;
};

TEST_F(Properties, ABodyAppearsWithThemAndThenOnlyChangesAreSent) {
  EXPECT_THAT(tick().properties,
              ElementsAre(PropertyChange{kAda, kWet, true}, PropertyChange{kAda, kCoins, 3}));
  changes[0].properties = {
      {kAda, kCoins, 4}, {kAda, kCoins, -5}, {kAda, kWet}, {kAda, kTitle, "Mayor"}};
  EXPECT_THAT(tick().properties,
              UnorderedElementsAre(PropertyChange{kAda, kWet}, PropertyChange{kAda, kCoins, -5},
                                   PropertyChange{kAda, kTitle, "Mayor"}));
  EXPECT_THAT(tick().properties, IsEmpty());
}

TEST_F(Properties, ABodyKeepsThemInAnotherCellAndAnotherDistrict) {
  tick();
  changes[0] = {.anchors = {{kAda, standing_at(100)}}, .properties = {{kAda, kCoins, 4}}};
  EXPECT_THAT(tick().properties, ElementsAre(PropertyChange{kAda, kCoins, 4}));

  changes[0].disappeared = {{kAda, kGoneElsewhere}};
  EXPECT_THAT(tick().properties, IsEmpty());
  changes[1] = {.appeared = {{.npc = kAda, .anchor = standing_at(140)}},
                .properties = {{kAda, kCoins, 4}}};
  const proto::Changes crossed = tick();
  EXPECT_EQ(merger->district_of(kAda), 1U);
  EXPECT_THAT(crossed.appeared, IsEmpty());
  // The second district did not set this one again.
  EXPECT_THAT(crossed.properties, ElementsAre(PropertyChange{kAda, kWet}));
}

TEST_F(Properties, ALateGatewayGetsThoseOfBodiesAndOfTheWorldAtOnce) {
  tick();
  changes[0].properties = {{kAda, kWet}, {kNoNpc, kRain, 0.5}};
  tick();
  connect_gateway();
  EXPECT_THAT(tick().properties, UnorderedElementsAre(PropertyChange{kAda, kCoins, 3},
                                                      PropertyChange{kNoNpc, kRain, 0.5}));
}

TEST_F(Properties, OnlyTheFirstDistrictSetsTheWorlds) {
  tick();
  changes[0].properties = {{kNoNpc, kRain, 0.5}};
  changes[1].properties = {{kNoNpc, kRain, 0.9}};
  EXPECT_THAT(tick().properties, ElementsAre(PropertyChange{kNoNpc, kRain, 0.5}));
  changes[0].properties = {{kNoNpc, kRain}};
  EXPECT_THAT(tick().properties, ElementsAre(PropertyChange{kNoNpc, kRain}));
}

TEST_F(Properties, ALostChangeArrivesLater) {
  tick();
  changes[0].properties = {{kAda, kCoins, 9}, {kNoNpc, kRain, 0.5}};
  EXPECT_THAT(tick(true).properties, IsEmpty());
  std::vector<PropertyChange> later;
  for (proto::Tick count = 0; count <= kCellUpdateEveryTicks; ++count) {
    std::ranges::copy(tick().properties, std::back_inserter(later));
  }
  EXPECT_THAT(later, UnorderedElementsAre(PropertyChange{kAda, kCoins, 9},
                                          PropertyChange{kNoNpc, kRain, 0.5}));
}

TEST_F(Properties, ChangesThatDoNotFitTheDeclarationAreDroppedAndLongTextIsCut) {
  tick();
  changes[0].properties = {{kAda, kWet, 1.5},    {kAda, kRain, 0.5},
                           {kNoNpc, kWet, true}, {kAda, 40, true},
                           {99, kWet, true},     {kAda, kTitle, std::string(2'000'000, 'a')}};
  EXPECT_THAT(
      tick().properties,
      ElementsAre(PropertyChange{kAda, kTitle, std::string(proto::kPropertyTextBytesMax, 'a')}));
}

}  // namespace
}  // namespace townsfolk::cluster
