#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace townsfolk::schedule {

inline constexpr std::int32_t kSecondsPerDay = 86'400;
inline constexpr int kDaysPerWeek = 7;

// Sunrise and sunset, in seconds after midnight.
struct Sun {
  std::int32_t rise_s = 6 * 3600;
  std::int32_t set_s = 18 * 3600;
};

// A time of day as it was written: from midnight, or from sunrise or sunset.
struct TimeOfDay {
  enum class From : std::uint8_t { kMidnight, kSunrise, kSunset };

  From from = From::kMidnight;
  std::int32_t offset_s = 0;

  // Returns the seconds after midnight, in [0, kSecondsPerDay).
  std::int32_t seconds(Sun sun) const;
  // How many days after the named day the time falls: 1 for 24:00, and -1 for sunrise-7h.
  int days_later(Sun sun) const;
};

inline constexpr std::string_view kTimeOfDayExamples =
    "06:00, 06:00:30, 6am, noon, sunrise or sunset-30min";

std::optional<TimeOfDay> parse_time_of_day(std::string_view text);

// Parses text such as `90s`, `48min`, `1.5 hours`, `1h30min`, `1d` or `250ms`. Only zero needs no
// unit.
std::optional<double> parse_duration_s(std::string_view text);

// Monday is 0. Takes English names in any case, whole or cut to three letters or more.
std::optional<int> parse_weekday(std::string_view text);

// Returns text such as `06:18:30`.
std::string format_time_of_day(std::int32_t seconds);
// Returns text such as `1h30min`, which parse_duration_s() reads back.
std::string format_duration(double seconds);
std::string_view weekday_name(int weekday);

}  // namespace townsfolk::schedule
