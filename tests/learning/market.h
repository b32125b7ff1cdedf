#pragma once

#include <absl/strings/str_replace.h>

#include <cstdlib>
#include <initializer_list>
#include <string>
#include <utility>

#include "tests/support/files.h"

namespace townsfolk::test {

using Edits = std::initializer_list<std::pair<absl::string_view, absl::string_view>>;

// This world trains only briefly: enough to plan, but not to plan well.
inline constexpr const char* kMarket = R"(
clock: {start: "05:00", day_length: 8min}
map: {size: [30, 20]}
places:
  - {name: house, at: [8, 10], radius: 1.5, indoors: true}
  - {name: market, at: [14, 10], radius: 3}
  - {name: guild, at: [20, 6], radius: 3}
  - {name: river, at: [18, 16], radius: 3}
attributes:
  wealth: {range: [0, 200], weight: 1}
  energy: {range: [0, 20], value: 12, weight: 0.5, overnight: 10}
  joy: {range: [0, 100], value: 10, weight: 2, overnight: -8}
  skill: {range: [0, 20], weight: 1}
planning: {from: "06:00", until: "20:00", effort: 0.05}
activities:
  rest: {go: home, do: idle, effects: {energy: 3}}
  stall: {go: market, do: keep_stall, open: "07:00", close: "17:00", needs: {energy: 2},
          effects: {wealth: 2, energy: -2, joy: -1}}
  stroll: {go: river, do: stroll, close: "19:00", needs: {energy: 1}, effects: {joy: 2, energy: -1}}
people:
  - {role: poor, count: 6, home: house, start: {wealth: [0, 3]}, days: 7,
     target: {wealth: {at_least: 200}}}
)";

inline constexpr const char* kWantsWealth = "target: {wealth: {at_least: 200}}";

// It replaces "people:". Day 1 is a Monday.
inline constexpr const char* kCalendarAndPeople = R"(
town: {trade: true}
calendar:
  occasions:
    fair: {every: 7d, first: 3, from: "09:00", until: "12:30"}
  weather: {chances: {clear: 1, rain: 1}, lasts: [2h, 5h]}
people:)";

// Each test has a cache of its own, so that it trains with the code under test.
inline const ScratchFolder& own_cache() {
  static const ScratchFolder folder;
  setenv("TOWNSFOLK_CACHE", folder.path().c_str(), 1);
  return folder;
}

inline std::string market(Edits edits = {}) {
  own_cache();
  std::string text = kMarket;
  for (const auto& edit : edits) {
    EXPECT_EQ(absl::StrReplaceAll({edit}, &text), 1) << edit.first;
  }
  return text;
}

}  // namespace townsfolk::test
