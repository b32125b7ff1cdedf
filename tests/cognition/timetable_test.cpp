#include "cognition/schedule/timetable.h"

#include <gtest/gtest.h>

#include "base/random.h"

namespace townsfolk::schedule {
namespace {

constexpr int kHourS = 3600;

std::uint32_t row_at(const Timetable& table, std::int64_t day, int time_s, float lateness = 0) {
  return table.row_of(table.turn_at(Moment::on(day, time_s), {lateness}));
}

TEST(Timetable, ANightShiftHoldsAcrossMidnightOnAnyDay) {
  const std::vector<RowTime> rows = {{22 * kHourS}, {4 * kHourS}};
  const Timetable table(rows, 0);
  for (const std::int64_t day : {-5, 1, 3, 7, 8, 1000}) {
    EXPECT_EQ(row_at(table, day, 22 * kHourS - 1), 1U);
    EXPECT_EQ(row_at(table, day, 22 * kHourS), 0U);
    EXPECT_EQ(row_at(table, day, 0), 0U);
    EXPECT_EQ(row_at(table, day, 4 * kHourS - 60), 0U);
    EXPECT_EQ(row_at(table, day, 4 * kHourS), 1U);
  }
}

TEST(Timetable, ARowFiresOnlyOnItsDays) {
  const std::vector<RowTime> rows = {{9 * kHourS, 0b0011111}, {18 * kHourS}};
  const Timetable from_friday(rows, 4);
  EXPECT_EQ(row_at(from_friday, 1, 12 * kHourS), 0U);
  EXPECT_EQ(row_at(from_friday, 2, 12 * kHourS), 1U);
  EXPECT_EQ(row_at(from_friday, 3, 12 * kHourS), 1U);
  EXPECT_EQ(row_at(from_friday, 4, 12 * kHourS), 0U);
}

TEST(Timetable, ASpreadMovesEachNpcByItsOwnShare) {
  const std::vector<RowTime> rows = {{6 * kHourS, kEveryDay, kHourS}, {18 * kHourS}};
  const Timetable table(rows, 0);
  EXPECT_EQ(row_at(table, 1, 6 * kHourS + 1799, 0.5F), 1U);
  EXPECT_EQ(row_at(table, 1, 6 * kHourS + 1800, 0.5F), 0U);
}

TEST(Timetable, TurnsStayInOrderWhateverTheSpreads) {
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed, 0, 0);
    std::vector<RowTime> rows;
    for (int hour = 0; hour < 24; hour += 1 + static_cast<int>(random.below(30))) {
      rows.push_back({hour * kHourS, static_cast<Weekdays>(1 + random.below(127)),
                      static_cast<int>(random.below(2 * kSecondsPerDay)) - kSecondsPerDay});
    }
    const Timetable table(rows, seed % kDaysPerWeek);
    const Lateness lateness{random.unit()};
    for (std::int64_t turn = -40; turn < 40; ++turn) {
      const Moment start = table.start_of(turn, lateness);
      ASSERT_EQ(table.turn_at(start, lateness), turn) << seed;
      ASSERT_EQ(table.turn_at({start.ms - 1}, lateness), turn - 1) << seed;
    }
  }
}

TEST(Calendar, StaysExactAfterYearsAndAfterBeingSetBack) {
  Calendar calendar(Moment::on(1, 5 * kHourS + 1800), 57'600);
  EXPECT_EQ(calendar.at(1940), Moment::on(1, 6 * kHourS + 18 * 60 + 30));
  EXPECT_EQ(calendar.at(57'600LL * 1'000'000).day(), 1'000'001);
  calendar.set(500, Moment::on(-1, 0));
  const Moment later{Moment::on(1000, 7).ms + 1};
  const std::int64_t tick = calendar.first_tick_at_or_after(later);
  EXPECT_GE(calendar.at(tick), later);
  EXPECT_LT(calendar.at(tick - 1), later);
}

}  // namespace
}  // namespace townsfolk::schedule
