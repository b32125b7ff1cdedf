// What conditions and overrides cost in a town of a million.
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "server/sim/simulation.h"
#include "tools/bench/changing/ticking.h"
#include "tools/bench/changing/town_files.h"
#include "tools/bench/harness/harness.h"
#include "tools/bench/harness/measures.h"
#include "tools/bench/turns/turns.h"

namespace townsfolk::bench {
namespace {

constexpr std::int64_t kMillion = 1'000'000;
// A town of this size takes over a hundred ticks to start all its trees.
constexpr int kSettlingTicks = 400;

// At this hour, the rows of nine NPCs in ten are firing.
generator::NewTown million_after_noon() {
  generator::NewTown town = generator::make_plain_town(kMillion, 19);
  town.world_text =
      absl::StrReplaceAll(town.world_text, {{"start: \"09:00\"", "start: \"13:00\""}});
  return town;
}

// Every condition reads an attribute, a town value and the calendar. All are true, so the NPCs of
// both towns do the same.
void conditions_on_rows(Report& report) {
  generator::NewTown town = million_after_noon();
  const auto plain_world = TownFiles(town).load();
  town.world_text = absl::StrReplaceAll(
      town.world_text,
      {{", go: ", ", when: $purse + 1 > $town.toll and not (snow or fair) and day() > 0, go: "}});
  town.world_text += R"(
attributes: {purse: 10}
town: {toll: 2}
calendar:
  seasons: {summer: 28d, winter: 28d}
  occasions: {fair: {season: winter, days: 1-7}}
  weather: {chances: {summer: {clear: 3, rain: 1}, winter: {snow: 1}}}
)";
  sim::Simulation plain(plain_world, {.threads = 1});
  sim::Simulation conditional(TownFiles(town).load(), {.threads = 1});
  tick_ms(plain, kSettlingTicks);
  tick_ms(conditional, kSettlingTicks);
  const Comparison tick = compare_ticks(plain, conditional);
  if (plain.counters().tree_ticks != conditional.counters().tree_ticks) {
    throw std::runtime_error("the two towns did not do the same");
  }
  report.note("rows.plain_tick", tick.old_median, "ms");
  report.note("rows.conditional_tick", tick.new_median, "ms");
  report.at_most("rows.tick_ratio", tick.ratio, 1.05);
}

// The override has no spread, and there is cover for everyone.
void rain_begins(Report& report) {
  generator::NewTown town = million_after_noon();
  town.world_text = absl::StrReplaceAll(
      town.world_text,
      {{"\nplaces:\n",
        "\nplaces:\n  - {tags: [cover], count: 60000, radius: 3, capacity: 20, by_wall: true}\n"}});
  town.world_text += R"(
calendar: {weather: {fixed: [{day: 1, from: "13:10", until: "16:00", weather: rain}]}}
overrides: [{name: shelter, when: rain, except: [guard], go: cover, do: idle}]
)";
  sim::Simulation wet(TownFiles(town).load(), {.threads = 1});
  tick_ms(wet, kSettlingTicks);
  std::vector<double> dry_ms;
  std::vector<double> wet_ms;
  constexpr int kRainAtS = 13 * 3600 + 9 * 60 + 59;
  while (wet.now().time_s() < kRainAtS) dry_ms.push_back(tick_ms(wet));
  // It goes on for 30 s after the last NPC has set out.
  for (int left = 600; left > 0; --left) {
    wet_ms.push_back(tick_ms(wet));
    if (metric_of(wet, "npcs_awaiting_conditions") > 0) left = 601;
  }
  const double usual_ms = median_of(dry_ms);
  report.note("rain.usual_tick", usual_ms, "ms");
  report.note("rain.longest_dry_tick", std::ranges::max(dry_ms), "ms");
  report.note("rain.median_wet_tick", median_of(wet_ms), "ms");
  report.note("rain.until_all_set_out", static_cast<double>(wet_ms.size() - 600), "ticks");
  report.at_least("rain.sheltering", metric_of(wet, "override_npcs"), 0.9 * kMillion);
  report.at_most("rain.longest_tick_ratio", std::ranges::max(wet_ms) / usual_ms, 3);
}

const Part kRows("rows", conditions_on_rows);
const Part kRain("rain", rain_begins);

}  // namespace
}  // namespace townsfolk::bench
