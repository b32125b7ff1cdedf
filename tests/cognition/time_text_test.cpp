#include "cognition/schedule/time_text.h"

#include <gtest/gtest.h>

namespace townsfolk::schedule {
namespace {

std::string read_time(std::string_view text) {
  const auto time = parse_time_of_day(text);
  return time ? format_time_of_day(time->seconds({6 * 3600, 19 * 3600})) : "refused";
}

TEST(TimeText, ReadsTheUsualSpellingsOfSix) {
  for (const char* text : {"06:00", "6:00", "06:00:00", "6am", "6 AM", "6:00 a.m.", "6.00am",
                           "6h00", "6：00", "“06:00”", "sunrise", "Sunrise", "sunset-13h"}) {
    EXPECT_EQ(read_time(text), "06:00:00") << text;
  }
}

TEST(TimeText, ReadsTheEdgesOfTheDay) {
  EXPECT_EQ(read_time("24:00"), "00:00:00");
  EXPECT_EQ(read_time("12am"), "00:00:00");
  EXPECT_EQ(read_time("12:30pm"), "12:30:00");
  EXPECT_EQ(read_time("noon"), "12:00:00");
  EXPECT_EQ(read_time("06:00:30"), "06:00:30");
  EXPECT_EQ(read_time("sunset - 30 min"), "18:30:00");
  EXPECT_EQ(read_time("sunrise-7h"), "23:00:00");
  EXPECT_EQ(read_time("sunset+5h30min"), "00:30:00");
}

TEST(TimeText, RefusesWhatIsWrongOrAmbiguous) {
  for (const char* text : {"", "6", "6.30", "600", "24:01", "25:00", "6:60", "6:5", "13pm", "0am",
                           "-1:00", "sunrise30min", "sunrise+30", "sunset+2d", "6:00:00:00"}) {
    EXPECT_EQ(read_time(text), "refused") << text;
  }
}

TEST(TimeText, ReadsDurations) {
  EXPECT_EQ(parse_duration_s("90s"), 90);
  EXPECT_EQ(parse_duration_s("48min"), 2880);
  EXPECT_EQ(parse_duration_s("1.5 Hours"), 5400);
  EXPECT_EQ(parse_duration_s("1d 2h"), 93'600);
  EXPECT_EQ(parse_duration_s("250ms"), 0.25);
  EXPECT_EQ(parse_duration_s(format_duration(93'784)), 93'784);
  for (const char* text : {"", "5", "-5s", "s", "1h30", "1..2s", "5 parsecs", "nans", "1e9s"}) {
    EXPECT_EQ(parse_duration_s(text), std::nullopt) << text;
  }
}

TEST(TimeText, ReadsWeekdays) {
  EXPECT_EQ(parse_weekday("Mon"), 0);
  EXPECT_EQ(parse_weekday("thurs"), 3);
  EXPECT_EQ(parse_weekday("SUNDAY"), 6);
  EXPECT_EQ(parse_weekday("s"), std::nullopt);
}

TEST(TimeText, ATimeMayFallOnTheDayBeforeOrAfter) {
  const auto days_later = [](const char* text, Sun sun = {6 * 3600, 20 * 3600}) {
    return parse_time_of_day(text)->days_later(sun);
  };
  EXPECT_EQ(days_later("00:00"), 0);
  EXPECT_EQ(days_later("24:00"), 1);
  EXPECT_EQ(days_later("sunset+4h"), 1);
  EXPECT_EQ(days_later("sunrise-6h"), 0);
  EXPECT_EQ(days_later("sunrise-7h"), -1);
  EXPECT_EQ(days_later("sunset", {6 * 3600, 3600}), 1);
  EXPECT_EQ(days_later("sunset-2h", {6 * 3600, 3600}), 0);
}

}  // namespace
}  // namespace townsfolk::schedule
