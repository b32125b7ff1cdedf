// What groups, queues and seats add to the tick of a town of a million.
#include <absl/strings/str_replace.h>

#include "tools/bench/changing/ticking.h"
#include "tools/bench/changing/town_files.h"
#include "tools/bench/social/towns.h"

namespace townsfolk::bench {
namespace {

// Starts the town at that time of day and lets it settle.
struct SettledTown {
  SettledTown(generator::NewTown files, const std::string& start) {
    files.world_text = absl::StrReplaceAll(files.world_text, {{"\"09:00\"", '"' + start + '"'}});
    const double heap_before = heap_in_use_bytes();
    town = std::make_unique<sim::Simulation>(TownFiles(files).load(), sim::Options{.threads = 1});
    tick_ms(*town, kSocialSettlingS * proto::kTicksPerSecond);
    heap_mb = (heap_in_use_bytes() - heap_before) / 1e6;
  }

  std::unique_ptr<sim::Simulation> town;
  double heap_mb = 0;
};

Shares compare_from(const std::string& start, Report& report, const std::string& name) {
  // The first load in a process keeps some memory, which belongs to neither town.
  TownFiles(plain_town()).load();
  const SettledTown plain(plain_town(), start);
  const SettledTown social(social_town(), start);
  sim::Simulation& town = *social.town;
  if (town.npc_count() != plain.town->npc_count()) {
    throw std::runtime_error("the two towns are not of the same size");
  }
  Shares shares;
  const auto metric = [&](const std::string& gauge) { return metric_of(town, gauge); };
  // The first series of this metric counts the completed scenes.
  const double sales_before = metric("scenes_total");
  const Comparison tick = compare_ticks(*plain.town, town, [&](int) { shares.sample(metric); });
  shares.note(report, name);
  report.note(name + ".sales", metric("scenes_total") - sales_before, "scenes");
  report.note(name + ".plain_heap", plain.heap_mb, "MB");
  report.note(name + ".social_heap", social.heap_mb, "MB");
  report.note(name + ".plain_tick", tick.old_median, "ms");
  report.note(name + ".social_tick", tick.new_median, "ms");
  report.at_least(name + ".in_groups",
                  static_cast<double>(town.world().parties.member_count()) / town.npc_count(), 0.5);
  report.at_most(name + ".tick_ratio", tick.ratio, 1.25);
  return shares;
}

// Nearly everyone strolls, and no row fires.
void morning_ticks(Report& report) {
  compare_from("09:00", report, "morning").require(report, "morning");
}

// Rows are firing, so groups gather and set out. Many are at home, so fewer walk in either town.
void noon_ticks(Report& report) { compare_from("13:00", report, "noon"); }

const Part kMorning("morning", morning_ticks);
const Part kNoon("noon", noon_ticks);

}  // namespace
}  // namespace townsfolk::bench
