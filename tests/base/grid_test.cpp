#include "base/grid.h"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <vector>

#include "base/random.h"

namespace townsfolk::base {
namespace {

struct GridPoint {
  float x = 0;
  float y = 0;
  float z = 0;
};
struct GridItem {
  GridPoint position;
  int number = 0;
};

std::vector<int> numbers_within(const Grid<GridItem>& grid, GridPoint centre, float radius_m) {
  std::vector<int> found;
  grid.for_each_within(centre, radius_m,
                       [&](const GridItem& item) { found.push_back(item.number); });
  return found;
}

// The cells of the wider fields wrap many times, and some radii cover the whole field.
TEST(Grid, FindsEachItemWithinTheRadiusOnce) {
  Random random(3, 0, 0);
  Grid<GridItem> grid(4);
  std::size_t found_in_all = 0;
  for (const int side_m : {10, 200, 2000}) {
    // Whole metres make the distances exact, and put some items on the very edge.
    const auto metres = [&](int span) {
      const int drawn = static_cast<int>(random.below(span)) - span / 2;
      return static_cast<float>(drawn);
    };
    for (const int count : {2000, 0, 1, 30}) {
      std::vector<GridItem> items(count);
      for (int i = 0; i < count; ++i) {
        grid.add(items[i] = {{metres(side_m), metres(6), metres(side_m / 2)}, i});
      }
      grid.rebuild();
      for (int look = 0; look < 50; ++look) {
        const GridPoint centre{metres(side_m + 20), 0, metres(side_m)};
        const auto radius_m = static_cast<float>(random.below(look % 2 == 0 ? 12 : side_m));
        std::vector<int> expected;
        for (const auto& [at, number] : items) {
          const double flat_m2 = std::pow(at.x - centre.x, 2) + std::pow(at.z - centre.z, 2);
          if (flat_m2 + at.y * at.y <= radius_m * radius_m) expected.push_back(number);
        }
        std::vector<int> found = numbers_within(grid, centre, radius_m);
        std::ranges::sort(found);
        ASSERT_EQ(found, expected);
        found_in_all += found.size();
      }
    }
  }
  EXPECT_GT(found_in_all, 10'000U);
}

TEST(Grid, RebuiltFromItsOwnItemsAnswersInTheSameOrder) {
  Random random(4, 0, 0);
  Grid<GridItem> grid(2);
  for (int i = 0; i < 500; ++i) grid.add({{random.between(0, 300), 0, random.between(0, 90)}, i});
  grid.rebuild();
  Grid<GridItem> copy(2);
  for (const GridItem& item : grid.items()) copy.add(item);
  copy.rebuild();
  EXPECT_EQ(numbers_within(copy, {150, 0, 40}, 100), numbers_within(grid, {150, 0, 40}, 100));
  EXPECT_GT(numbers_within(copy, {150, 0, 40}, 100).size(), 200U);
}

TEST(Grid, SamplesOfACrowdAreSmallAndTakeEveryoneInTurn) {
  Grid<GridItem> grid(4);
  for (int i = 0; i < 100; ++i) grid.add({{1, 0, 1}, i});
  grid.rebuild();
  std::vector<int> times(100);
  for (std::uint32_t turn = 0; turn < 13; ++turn) {
    int visited = 0;
    grid.sample_within(GridPoint(), 4, 8, turn, [&](const GridItem& item) {
      ++visited;
      ++times[item.number];
    });
    EXPECT_LE(visited, 8);
  }
  EXPECT_EQ(times, std::vector(100, 1));
}

TEST(Grid, TakesAnyRadiusAndCentre) {
  constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
  Grid<GridItem> grid(0);
  grid.add({{-1e6F, 0, -1e6F}, 0});
  grid.add({{1e6F, 0, 1e6F}, 1});
  grid.rebuild();
  EXPECT_EQ(numbers_within(grid, {}, std::numeric_limits<float>::infinity()).size(), 2U);
  EXPECT_EQ(numbers_within(grid, {1e6F, 0, 1e6F}, 0), std::vector{1});
  EXPECT_TRUE(numbers_within(grid, {1e6F, 0, 1e6F}, -1).empty());
  EXPECT_TRUE(numbers_within(grid, {}, kNan).empty());
  EXPECT_TRUE(numbers_within(grid, {kNan, 0, kNan}, 5).empty());
}

}  // namespace
}  // namespace townsfolk::base
