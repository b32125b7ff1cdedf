// Runs a town for a game day with every mind at full detail, and again with none watched, and
// compares what the minds have done.
#include <fmt/core.h>

#include <cmath>
#include <map>
#include <vector>

#include "server/sim/simulation.h"
#include "tools/bench/harness/harness.h"
#include "tools/bench/harness/minds_section.h"
#include "tools/bench/minds/minded_town.h"
#include "tools/bench/minds/stimulus_order.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::bench {
namespace {

constexpr int kNpcsPerBang = 250;
constexpr double kDifferenceMax = 0.15;

using MindFigures = std::map<std::string, double>;

// `news` counts the memories of incidents that came by word of mouth.
void count_memories(const sim::Simulation& town, std::int64_t hour, MindFigures& figures) {
  for (proto::NpcId npc = 0; npc < town.npc_count(); ++npc) {
    v1::Explanation explanation;
    town.explain_modules(npc, explanation);
    figures[fmt::format("memories_hour_{:02}", hour)] += explanation.mind().cells_used();
    for (const v1::MindView::Memory& memory : explanation.mind().memories()) {
      if (memory.about().find("at telling") != std::string::npos)
        ++figures[fmt::format("news_hour_{:02}", hour)];
    }
  }
}

// After half an hour, there are bangs beside people who are spread evenly over the list of people.
void live_a_day(const std::shared_ptr<const world::World>& world, bool watched,
                MindFigures& figures) {
  sim::Simulation town(world,
                       {.threads = 1, .full_detail_npcs_max = watched ? world::kNpcsMax : 0});
  const std::int64_t hour_ticks = world->clock.ticks_per_day / 24;
  for (std::int64_t tick = 1; tick <= 24 * hour_ticks; ++tick) {
    std::vector<proto::Command> commands;
    if (tick == hour_ticks / 2) {
      const proto::Truth truth = town.truth();
      for (std::size_t i = kNpcsPerBang / 2; i < truth.size(); i += kNpcsPerBang)
        commands.emplace_back(stimulus_order("bang", truth[i].position));
    }
    town.tick(std::move(commands));
    for (const std::int64_t hour : {3, 8, 24}) {
      if (tick == hour * hour_ticks) count_memories(town, hour, figures);
    }
  }
  for (const sim::Metric& metric : town.counters().measures) {
    if (metric.name == "conversations_total") figures["talks"] += metric.value;
    if (metric.name == "errands_total") figures["errands"] += metric.value;
  }
}

void compare_detail(Report& report, const std::string& name,
                    const std::vector<std::shared_ptr<const world::World>>& worlds) {
  MindFigures unwatched;
  MindFigures all_watched;
  for (const auto& world : worlds) {
    live_a_day(world, false, unwatched);
    live_a_day(world, true, all_watched);
  }
  for (const auto& [figure, watched] : all_watched) {
    const double ratio = unwatched[figure] / watched;
    report.verdict(
        fmt::format("detail.{}.{}", name, figure),
        fmt::format("watched={} unwatched={} ratio={:.3f}", watched, unwatched[figure], ratio),
        std::abs(ratio - 1) <= kDifferenceMax);
  }
}

void measure_detail(Report& report) {
  compare_detail(report, "town", {load_new_town(3000, kMindsSection)});
  // The news of one village is a small sample, so several are added up.
  std::vector<std::shared_ptr<const world::World>> villages;
  for (std::uint64_t seed = 1; seed <= 8; ++seed) villages.push_back(load_village(200, seed));
  compare_detail(report, "village", villages);
}

const Part kDetail("detail", measure_detail);

}  // namespace
}  // namespace townsfolk::bench
