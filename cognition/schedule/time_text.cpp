#include "cognition/schedule/time_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <fmt/core.h>

#include <array>
#include <cmath>
#include <vector>

#include "cognition/schedule/calendar.h"

namespace townsfolk::schedule {
namespace {

constexpr std::array<std::string_view, kDaysPerWeek> kWeekdays = {
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};

struct DurationUnit {
  std::string_view spellings;
  double seconds;
};
constexpr std::array<DurationUnit, 6> kDurationUnits = {{
    {" ms msec millisecond milliseconds ", 0.001},
    {" s sec secs second seconds ", 1},
    {" m min mins minute minutes ", 60},
    {" h hr hrs hour hours ", 3600},
    {" d day days ", kSecondsPerDay},
    {" w week weeks ", kDaysPerWeek* kSecondsPerDay},
}};

// Makes the text lower case, removes spaces, and undoes the substitutions of word processors and
// input methods.
std::string normalise(std::string_view text) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(std::string(text)), {{" ", ""},
                                                                        {"\t", ""},
                                                                        {"\u00a0", ""},
                                                                        {"\u202f", ""},
                                                                        {"\u3000", ""},
                                                                        {"“", ""},
                                                                        {"”", ""},
                                                                        {"‘", ""},
                                                                        {"’", ""},
                                                                        {"：", ":"},
                                                                        {"−", "-"},
                                                                        {"–", "-"},
                                                                        {"a.m.", "am"},
                                                                        {"p.m.", "pm"}});
}

std::optional<int> parse_clock_field(absl::string_view digits, std::size_t length_min) {
  int value = 0;
  if (digits.size() < length_min || digits.size() > 2 ||
      digits.find_first_not_of("0123456789") != absl::string_view::npos ||
      !absl::SimpleAtoi(digits, &value) || value > 59) {
    return std::nullopt;
  }
  return value;
}

std::optional<std::int32_t> parse_clock_s(absl::string_view text) {
  if (text == "noon" || text == "midday") return kSecondsPerDay / 2;
  if (text == "midnight") return 0;
  const bool morning = absl::ConsumeSuffix(&text, "am");
  const bool afternoon = !morning && absl::ConsumeSuffix(&text, "pm");
  const bool twelve_hour = morning || afternoon;
  // Without am or pm, 6.30 might mean 6:18, and a bare 6 might be any unit.
  const std::vector<absl::string_view> fields =
      absl::StrSplit(text, absl::ByAnyChar(twelve_hour ? ":." : ":h"));
  if (fields.size() > 3 || (fields.size() == 1 && !twelve_hour)) return std::nullopt;
  std::array<int, 3> values{};
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::optional<int> value = parse_clock_field(fields[i], i == 0 ? 1 : 2);
    if (!value) return std::nullopt;
    values.at(i) = *value;
  }
  auto [hour, minute, second] = values;
  if (twelve_hour) {
    if (hour < 1 || hour > 12) return std::nullopt;
    hour = hour % 12 + (afternoon ? 12 : 0);
  }
  const std::int32_t seconds = hour * 3600 + minute * 60 + second;
  if (seconds > kSecondsPerDay) return std::nullopt;
  return seconds;
}

std::optional<TimeOfDay> parse_sun_offset(TimeOfDay::From from, std::string_view offset) {
  if (offset.empty()) return TimeOfDay{from, 0};
  const std::optional<double> seconds = parse_duration_s(offset.substr(1));
  if ((offset[0] != '+' && offset[0] != '-') || !seconds || *seconds >= kSecondsPerDay) {
    return std::nullopt;
  }
  const auto whole_s = static_cast<std::int32_t>(std::lround(*seconds));
  return TimeOfDay{from, offset[0] == '-' ? -whole_s : whole_s};
}

std::optional<double> unit_seconds(std::string_view spelling) {
  const std::string word = fmt::format(" {} ", spelling);
  for (const DurationUnit& unit : kDurationUnits) {
    if (unit.spellings.find(word) != std::string_view::npos) return unit.seconds;
  }
  return std::nullopt;
}

// Seconds from the start of the named day. A day's sunset always follows its sunrise.
std::int32_t unwrapped_s(TimeOfDay time, Sun sun) {
  if (time.from == TimeOfDay::From::kMidnight) return time.offset_s;
  if (time.from == TimeOfDay::From::kSunrise) return sun.rise_s + time.offset_s;
  return sun.set_s + (sun.set_s < sun.rise_s ? kSecondsPerDay : 0) + time.offset_s;
}

}  // namespace

std::int32_t TimeOfDay::seconds(Sun sun) const {
  return static_cast<std::int32_t>(floor_remainder(unwrapped_s(*this, sun), kSecondsPerDay));
}

int TimeOfDay::days_later(Sun sun) const {
  return static_cast<int>(floor_divide(unwrapped_s(*this, sun), kSecondsPerDay));
}

std::optional<TimeOfDay> parse_time_of_day(std::string_view text) {
  const std::string normalised = normalise(text);
  for (const auto& [word, from] :
       {std::pair{std::string_view("sunrise"), TimeOfDay::From::kSunrise},
        std::pair{std::string_view("sunset"), TimeOfDay::From::kSunset}}) {
    if (normalised.starts_with(word)) return parse_sun_offset(from, normalised.substr(word.size()));
  }
  const std::optional<std::int32_t> seconds = parse_clock_s(normalised);
  if (!seconds) return std::nullopt;
  return TimeOfDay{TimeOfDay::From::kMidnight, *seconds};
}

std::optional<double> parse_duration_s(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789.";
  const std::string normalised = normalise(text);
  if (normalised == "0") return 0;
  if (normalised.empty()) return std::nullopt;
  double total_s = 0;
  for (std::string_view rest = normalised; !rest.empty();) {
    const std::string digits(rest.substr(0, rest.find_first_not_of(kDigits)));
    rest.remove_prefix(digits.size());
    const std::string_view spelling = rest.substr(0, rest.find_first_of(kDigits));
    rest.remove_prefix(spelling.size());
    const std::optional<double> unit_s = unit_seconds(spelling);
    double amount = 0;
    if (!unit_s || !absl::SimpleAtod(digits, &amount)) return std::nullopt;
    total_s += amount * *unit_s;
  }
  if (!std::isfinite(total_s)) return std::nullopt;
  return total_s;
}

std::optional<int> parse_weekday(std::string_view text) {
  const std::string word = normalise(text);
  for (int weekday = 0; weekday < kDaysPerWeek; ++weekday) {
    if (word.size() >= 3 && kWeekdays.at(weekday).starts_with(word)) return weekday;
  }
  return std::nullopt;
}

std::string format_time_of_day(std::int32_t seconds) {
  return fmt::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

std::string format_duration(double seconds) {
  if (seconds < 60) return fmt::format("{:.3g}s", seconds);
  std::string text;
  std::int64_t left_s = std::llround(seconds);
  for (const auto& [unit, unit_s] :
       {std::pair{"d", kSecondsPerDay}, {"h", 3600}, {"min", 60}, {"s", 1}}) {
    if (left_s >= unit_s) text += fmt::format("{}{}", left_s / unit_s, unit);
    left_s %= unit_s;
  }
  return text;
}

std::string_view weekday_name(int weekday) { return kWeekdays.at(weekday); }

}  // namespace townsfolk::schedule
