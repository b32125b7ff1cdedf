#pragma once

#include "server/world/yaml/keys.h"

// The keys under `calendar`.
namespace townsfolk::world {

// Such as 5d, 2w or 5.
inline constexpr Shape kWholeDaysShape = shape::either(shape::kDuration, shape::kWhole);

inline constexpr Key kOccasionKeys[] = {
    {"every", kWholeDaysShape,
     "The number of days after which it comes again; give this, 'season' or 'day'."},
    {"first", shape::kWhole, "Beside 'every': the day on which it first comes (default 1)."},
    {"season", shape::kText,
     "The season in which it comes each year; give this, 'every' or 'day'."},
    {"days", shape::kTexts,
     "Its days in the season, such as 3, 1-7 or [1, 8, 15] (default the whole season)."},
    {"day", shape::kTexts,
     "Its days counted from day 1, such as 3, 1-7 or [1, 8, 15]; give this, 'every' or 'season'."},
    {"from", shape::kTimeOfDay, "The time at which it starts on each of its days (default 00:00)."},
    {"until", shape::kTimeOfDay,
     "The time at which it ends, which may fall in the next day (default 24:00)."}};

inline constexpr auto kFixedSpellKeys = join_keys(
    {{"weather", shape::kText, "The weather during this spell.", kRequired}}, kOccasionKeys);

// A weather's weight, or a season's weights.
inline constexpr Shape kWeatherWeightsShape = shape::named(shape::kNumber);
inline constexpr Shape kWeatherChanceShape = shape::either(shape::kNumber, kWeatherWeightsShape);
inline constexpr Shape kSpellLengthsShape = shape::list_of(shape::kDuration, 1, 2);
inline constexpr Key kWeatherKeys[] = {
    {"chances", shape::named(kWeatherChanceShape),
     "A weight for each weather, as in {clear: 3, rain: 1}, or such a map for each season."},
    {"lasts", shape::either(shape::kDuration, kSpellLengthsShape),
     "The game time that a spell of weather lasts, or [least, most] (default [2h, 8h])."},
    {"fixed", shape::one_or_more(kFixedSpellKeys),
     "Spells of weather that are certain (default none)."}};

inline constexpr Key kCalendarKeys[] = {
    {"seasons", shape::named(kWholeDaysShape),
     "Each season's name and its length in days, in order from day 1; they repeat."},
    {"occasions", shape::named(kOccasionKeys),
     "Days such as a market day, by name; the name is true in a condition while the occasion "
     "lasts."},
    {"weather", shape::map_of(kWeatherKeys),
     "How the weather is drawn; a weather's name is true in a condition while it lasts."}};

}  // namespace townsfolk::world
