#include "cognition/schedule/calendar_rules.h"

#include <algorithm>
#include <array>
#include <span>

#include "base/random.h"

namespace townsfolk::schedule {
namespace {

struct SeasonDay {
  std::size_t season = 0;
  // From 1.
  std::int64_t day = 1;
};

SeasonDay day_in_season(std::span<const Season> seasons, std::int64_t day) {
  std::int64_t year_days = 0;
  for (const Season& season : seasons) year_days += season.days;
  SeasonDay found{0, floor_remainder(day - 1, year_days) + 1};
  while (found.day > seasons[found.season].days) found.day -= seasons[found.season++].days;
  return found;
}

// Tells whether it is on at the moment, and brings `until` forward to its next start or end.
bool is_on(const CalendarRules& rules, const Recurrence& when, Moment moment, Moment& until) {
  const bool stays_in_its_day = when.from_s >= 0 && when.until_s <= kSecondsPerDay;
  const int reach_days = stays_in_its_day ? 0 : 2;
  bool on = false;
  for (std::int64_t day = moment.day() - reach_days; day <= moment.day() + reach_days; ++day) {
    if (!rules.falls_on(when, day)) continue;
    const Moment start = Moment::on(day, when.from_s);
    const Moment end = Moment::on(day, when.until_s);
    if (moment < end) until = std::min(until, moment < start ? start : end);
    on = on || (start <= moment && moment < end);
  }
  return on;
}

struct Spell {
  std::int64_t number = 0;
  Moment end;
};

// Time is cut into blocks of one length, so a spell is found without those before its block. The
// spells of a block come in pairs, one as much over the mean length as the other is under it. They
// are then shuffled.
Spell spell_at(const CalendarRules& rules, Moment moment) {
  constexpr std::uint64_t kUse = purpose("weather spells");
  constexpr std::size_t kSpellsPerBlock = 16;
  const std::int64_t pair_s = rules.spell_least_s + rules.spell_most_s;
  const std::int64_t block_s = pair_s * std::int64_t{kSpellsPerBlock / 2};
  const std::int64_t offset_s = Random(rules.seed, 0, kUse).below(pair_s);
  const std::int64_t block = floor_divide(floor_divide(moment.ms, 1000) + offset_s, block_s);

  Random random(rules.seed, 1, kUse, static_cast<std::uint64_t>(block));
  std::array<std::int64_t, kSpellsPerBlock> lengths_s{};
  for (std::size_t i = 0; i < kSpellsPerBlock; i += 2) {
    lengths_s[i] = rules.spell_least_s + random.below(rules.spell_most_s - rules.spell_least_s + 1);
    lengths_s[i + 1] = pair_s - lengths_s[i];
  }
  for (std::size_t i = kSpellsPerBlock; i > 1; --i) {
    std::swap(lengths_s[i - 1], lengths_s[random.below(i)]);
  }
  Spell spell{block * std::int64_t{kSpellsPerBlock}, {(block * block_s - offset_s) * 1000}};
  for (const std::int64_t length_s : lengths_s) {
    spell.end.ms += length_s * 1000;
    if (moment < spell.end) break;
    ++spell.number;
  }
  return spell;
}

std::optional<std::size_t> weather_at(const CalendarRules& rules, Moment moment,
                                      std::optional<std::size_t> season, Moment& until) {
  constexpr std::uint64_t kUse = purpose("weather");
  for (const FixedWeather& fixed : rules.fixed_weather) {
    if (is_on(rules, fixed.when, moment, until)) return fixed.weather;
  }
  if (rules.chances.empty()) return std::nullopt;
  const Spell spell = spell_at(rules, moment);
  until = std::min(until, spell.end);
  // A spell that runs into the next season takes that season's chances from then on.
  return Random(rules.seed, static_cast<std::uint64_t>(spell.number), kUse)
      .weighted(rules.chances[rules.chances.size() == 1 ? 0 : season.value()]);
}

}  // namespace

bool CalendarRules::falls_on(const Recurrence& when, std::int64_t day) const {
  if (when.every_days > 0) {
    const std::int64_t since = day - when.days.front().first;
    return since >= 0 && since % when.every_days == 0;
  }
  if (when.season) {
    const SeasonDay found = day_in_season(seasons, day);
    if (found.season != when.season || day < 1) return false;
    day = found.day;
  }
  return std::ranges::any_of(
      when.days, [&](DayRange range) { return day >= range.first && day <= range.last; });
}

LastingDate CalendarRules::at(Moment moment) const {
  Date date{moment.day()};
  Moment until = Moment::on(date.day + 1, 0);
  date.weekday = static_cast<int>(floor_remainder(date.day - 1 + weekday_of_day_one, kDaysPerWeek));
  if (!seasons.empty()) date.season = day_in_season(seasons, date.day).season;
  for (std::size_t i = 0; i < occasions.size(); ++i) {
    date.occasions[i] = is_on(*this, occasions[i].when, moment, until);
  }
  date.weather = weather_at(*this, moment, date.season, until);
  return {date, until};
}

}  // namespace townsfolk::schedule
