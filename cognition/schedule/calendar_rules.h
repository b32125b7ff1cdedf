#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cognition/schedule/calendar.h"

// Seasons, occasions and weather. All three are functions of the seed and the moment, so a town
// that jumps to a day has the same as one that has lived up to it.
namespace townsfolk::schedule {

inline constexpr std::size_t kOccasionsMax = 256;

struct Season {
  std::string name;
  std::int64_t days = 1;
};

struct DayRange {
  std::int64_t first = 1;
  std::int64_t last = 1;
};

// The days on which something happens, and the part of each.
struct Recurrence {
  // If this is not 0, it happens so often from the first of `days` on.
  std::int64_t every_days = 0;
  // If this is set, `days` count from the start of that season, in every year.
  std::optional<std::size_t> season;
  std::vector<DayRange> days;
  // Seconds from the start of the day. Either may lie in the day before or the day after.
  std::int32_t from_s = 0;
  std::int32_t until_s = kSecondsPerDay;
};

struct Occasion {
  std::string name;
  Recurrence when;
};

struct FixedWeather {
  std::size_t weather = 0;
  Recurrence when;
};

// What the calendar says at one moment.
struct Date {
  std::int64_t day = 1;
  // Monday is 0.
  int weekday = 0;
  std::optional<std::size_t> season;
  std::optional<std::size_t> weather;
  std::bitset<kOccasionsMax> occasions;

  bool operator==(const Date&) const = default;
};

// A date, and the first moment at which the date may be another.
struct LastingDate {
  Date date;
  Moment until;
};

struct CalendarRules {
  LastingDate at(Moment moment) const;
  bool falls_on(const Recurrence& when, std::int64_t day) const;

  std::uint64_t seed = 0;
  int weekday_of_day_one = 0;
  std::vector<Season> seasons;
  std::vector<Occasion> occasions;
  std::vector<std::string> weathers;
  // A weight for each weather: one list for the whole year, or one for each season. With none,
  // there is no weather between the fixed spells.
  std::vector<std::vector<double>> chances;
  std::int64_t spell_least_s = std::int64_t{2} * 3600;
  std::int64_t spell_most_s = std::int64_t{8} * 3600;
  // Where two overlap, the first counts.
  std::vector<FixedWeather> fixed_weather;
};

}  // namespace townsfolk::schedule
