// Four NPCs of a running town see a comet, and are asked about it for a month. With
// TOWNSFOLK_PLOT set, their curves are drawn in that file beside Ebbinghaus's points.
#include "cognition/memory/forgetting.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tools/bench/harness/harness.h"
#include "tools/bench/life_runs/runs.h"
#include "tools/bench/minds/stimulus_order.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::bench {
namespace {

// A point of a curve: hours, and the share that is remembered.
using CurvePoint = std::pair<double, double>;
using Curve = std::vector<CurvePoint>;

constexpr std::array<CurvePoint, 7> kEbbinghaus = {{{1.0 / 3, 0.582},
                                                    {1, 0.442},
                                                    {8.8, 0.358},
                                                    {24, 0.337},
                                                    {48, 0.278},
                                                    {144, 0.254},
                                                    {744, 0.211}}};
constexpr double kFirstHour = 1.0 / 60;
constexpr double kLastHour = 744;
constexpr double kTicksPerHour = 2400;

struct Witness {
  const char* label;
  const char* colour;
};
constexpr std::array<Witness, 4> kWitnesses = {{{"The default", "#1f5fd0"},
                                                {"Seen again after 1 h and 1 day", "#128a63"},
                                                {"forgetfulness: 0.1", "#8a4fd0"},
                                                {"forgetfulness: 10", "#d0621f"}}};

// The threshold is lowered so that the curves go on where the memory would have been dropped.
constexpr const char* kCometWorld = R"(
clock: {start: "08:00", day_length: 48min}
map: {size: [200, 20]}
templates: {stand: [face: 0, rest]}
places: [{name: a, at: [10, 10]}, {name: b, at: [60, 10]}, {name: c, at: [110, 10]}, {name: d, at: [160, 10]}]
people:
  - {role: usual, schedule: [{at: "00:00", go: a, do: stand}]}
  - {role: usual, schedule: [{at: "00:00", go: b, do: stand}]}
  - {role: retentive, schedule: [{at: "00:00", go: c, do: stand}]}
  - {role: forgetful, schedule: [{at: "00:00", go: d, do: stand}]}
minds:
  roles:
    usual: {spread: 0}
    retentive: {spread: 0, forgetfulness: 0.1}
    forgetful: {spread: 0, forgetfulness: 10}
  stimuli: {comet: {}}
  memory: {threshold: 0.02}
)";

proto::Order comet_before(std::size_t npc) {
  return stimulus_order("comet", {14 + 50 * static_cast<float>(npc), 0, 10});
}

double strength_of_comet(const sim::Simulation& town, proto::NpcId npc) {
  v1::Explanation explanation;
  town.explain_modules(npc, explanation);
  for (const v1::MindView::Memory& memory : explanation.mind().memories()) {
    if (memory.stage() == "long") return memory.strength();
  }
  return 0;
}

std::array<Curve, kWitnesses.size()> watch_forgetting() {
  sim::Simulation town(load_world_text(kCometWorld), {.threads = 1});
  for (int tick = 0; tick < proto::kTicksPerSecond; ++tick) town.tick();
  town.tick({comet_before(0), comet_before(1), comet_before(2), comet_before(3)});

  const auto tick_of = [](double hours) { return std::llround(hours * kTicksPerHour); };
  const std::set<proto::Tick> reminders = {tick_of(1), tick_of(24)};
  std::set<proto::Tick> samples;
  for (int step = 0; step < 80; ++step) {
    samples.insert(tick_of(kFirstHour * std::pow(kLastHour / kFirstHour, step / 80.0)));
  }
  for (const auto& [hours, kept] : kEbbinghaus) samples.insert(tick_of(hours));
  for (const proto::Tick tick : reminders) {
    samples.insert({tick - 1, tick, tick + tick / 100, tick + tick / 25});
  }

  std::array<Curve, kWitnesses.size()> curves;
  for (proto::Tick tick = 1; tick <= *samples.rbegin(); ++tick) {
    reminders.contains(tick) ? town.tick({comet_before(1)}) : town.tick();
    for (proto::NpcId npc = 0; npc < curves.size() && samples.contains(tick); ++npc) {
      curves[npc].emplace_back(static_cast<double>(tick) / kTicksPerHour,
                               strength_of_comet(town, npc));
    }
  }
  return curves;
}

double plot_x(double hours) {
  return 50 + 640 * std::log(hours / kFirstHour) / std::log(kLastHour / kFirstHour);
}
double plot_y(double kept) { return 330 - 300 * kept; }

std::string plot_axes() {
  std::string svg;
  for (const double kept : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    svg += fmt::format(
        "<path d='M50 {0:.0f}H690' stroke='#ddd'/>"
        "<text x='42' y='{0:.0f}' dy='4' text-anchor='end'>{1:g}</text>\n",
        plot_y(kept), kept);
  }
  for (const auto& [hours, label] :
       {std::pair(kFirstHour, "1 min"), std::pair(1.0 / 3, "20 min"), std::pair(1.0, "1 h"),
        std::pair(8.8, "9 h"), std::pair(24.0, "1 day"), std::pair(144.0, "6 days"),
        std::pair(kLastHour, "31 days")}) {
    svg += fmt::format("<text x='{:.0f}' y='348' text-anchor='middle'>{}</text>\n", plot_x(hours),
                       label);
  }
  return svg +
         fmt::format(
             "<path d='M50 {0:.0f}H690' stroke='#777' stroke-dasharray='4 4'/>"
             "<text x='56' y='{0:.0f}' dy='15'>Forgotten below this, by default</text>\n"
             "<text x='50' y='18'>Strength of a memory, by game time since the event</text>\n",
             plot_y(memory::Forgetting().threshold));
}

std::string plot(const std::array<Curve, kWitnesses.size()>& curves) {
  std::string svg =
      "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 720 410' font-family='sans-serif' "
      "font-size='12' fill='#333'>\n<rect width='720' height='410' fill='#fff'/>\n" +
      plot_axes();
  for (std::size_t npc = 0; npc < curves.size(); ++npc) {
    svg += fmt::format("<polyline fill='none' stroke-width='2' stroke='{}' points='",
                       kWitnesses[npc].colour);
    for (const auto& [hours, kept] : curves[npc]) {
      svg += fmt::format("{:.1f},{:.1f} ", plot_x(hours), plot_y(kept));
    }
    svg += fmt::format(
        "'/>\n<path d='M{0} {1}h18' stroke-width='2' stroke='{2}'/>"
        "<text x='{0}' y='{1}' dx='24' dy='4'>{3}</text>\n",
        50 + 240 * (npc % 2), 374 + 20 * (npc / 2), kWitnesses[npc].colour, kWitnesses[npc].label);
  }
  for (const auto& [hours, kept] : kEbbinghaus) {
    svg += fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='4'/>\n", plot_x(hours), plot_y(kept));
  }
  return svg +
         "<circle cx='550' cy='374' r='4'/><text x='562' y='378'>Ebbinghaus, 1885</text>\n</svg>\n";
}

void measure_forgetting(Report& report) {
  const auto curves = watch_forgetting();
  double miss = 0;
  for (const auto& [hours, kept] : kEbbinghaus) {
    const auto at = std::ranges::lower_bound(curves[0], hours - 1e-6, {}, &CurvePoint::first);
    miss = std::max(miss, std::abs(at->second - kept));
  }
  report.at_most("forgetting.miss_of_ebbinghaus", miss, 0.035);
  const char* file = std::getenv("TOWNSFOLK_PLOT");
  if (file != nullptr && !(std::ofstream(file) << plot(curves)).flush()) {
    report.unmeasured("forgetting.plot", fmt::format("cannot write {}", file));
  }
}

const Part kForgetting("forgetting", measure_forgetting);

}  // namespace
}  // namespace townsfolk::bench
