#include "server/cluster/replication/cell_watchers.h"

#include <gmock/gmock.h>

#include <set>

namespace townsfolk::cluster {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

TEST(CellWatchers, ACellIsPublishedWhileAnyGatewayWatchesIt) {
  WorldSummary world_summary;
  world_summary.info.high = {640, 0, 640};
  CellFeed feed(world_summary, 0, 1);
  CellWatchers cell_watchers(world_summary, 0, feed);
  const auto published_at = [&](proto::Tick tick) {
    std::vector<proto::Command> commands;
    cell_watchers.advance(tick, commands);
    for (Cell cell = 0; cell < world_summary.grid().size(); ++cell) feed.want_copy(cell);
    std::set<Cell> cells;
    feed.publish(tick, [&](const CellUpdate& update) { cells.insert(update.cell); });
    return cells;
  };

  cell_watchers.hear({.gateway = 1, .cells = {1, 2, 3}}, 1);
  cell_watchers.hear({.gateway = 2, .cells = {3, 4, 1'000'000}}, 1);
  EXPECT_THAT(published_at(1), ElementsAre(1, 2, 3, 4));
  cell_watchers.hear({.gateway = 1, .cells = {2, 5}}, 50);
  EXPECT_THAT(published_at(50), ElementsAre(2, 3, 4, 5));
  EXPECT_THAT(published_at(100), ElementsAre(2, 5)) << "the second has fallen silent";
  cell_watchers.hear({.gateway = 1}, 101);
  EXPECT_THAT(published_at(101), IsEmpty());
}

}  // namespace
}  // namespace townsfolk::cluster
