// A busy border: 100,000 crossings, and then each kind of fault under such a load.
#include <fmt/core.h>

#include "tools/bench/cluster/measuring.h"
#include "tools/bench/clusters/crossings.h"
#include "tools/bench/clusters/drill.h"

namespace townsfolk::bench {
namespace {

constexpr BorderLoad kBusyBorder{.lanes = {.count = 250, .runners_each = 20},
                                 .speed = 4,
                                 .spectators = 16,
                                 .bots_per_gateway = 20};
constexpr int kCrossingsWanted = 100'000;
constexpr double kWholeAgainS = 30;

void measure_crossings(Report& report) {
  const CrossingTally tally = run_crossings(kBusyBorder, kCrossingsWanted, 300);
  fmt::print(stderr, "{}", tally.spectators.examples);
  report.note("crossings.took", tally.seconds, "s");
  report.note("crossings.rate", tally.crossings / tally.seconds, "a second");
  report.at_least("crossings.count", tally.crossings, kCrossingsWanted);
  report.at_least("crossings.border.compared", static_cast<double>(tally.spectators.compared), 1);
  report.at_most("crossings.border.mismatches", static_cast<double>(tally.spectators.mismatches),
                 0);
  report.at_most("crossings.border.vanishings", tally.spectators.vanishings, 0);
  report.at_most("crossings.border.dropped", tally.spectators.drops, 0);
  for (std::size_t gateway = 0; gateway < tally.bots.size(); ++gateway) {
    const std::string name = fmt::format("crossings.bots_{}", gateway + 1);
    report.at_least(name + ".compared", tally.bots[gateway].at("/compared"), 1);
    report.at_most(name + ".mismatches", tally.bots[gateway].at("/mismatches"), 0);
    report.at_most(name + ".dropped", tally.bots[gateway].at("/dropped"), 0);
  }
  report_census(tally.census, "crossings", report);
}

void report_recovery(const Recovery& recovery, const std::string& name, int drops_max,
                     Report& report) {
  report.note(name + ".mismatches_meanwhile", static_cast<double>(recovery.mismatches), "NPCs");
  report.at_most(name + ".whole_again_s", recovery.seconds, kWholeAgainS);
  report.at_most(name + ".clients_dropped", recovery.drops, drops_max);
  report_census(recovery.census, name, report);
}

void measure_drill(Report& report) {
  Drill drill(kBusyBorder);
  report_recovery(drill.kill_gateway(), "drill.gateway_killed", kBusyBorder.spectators / 2, report);
  report_recovery(drill.kill_holder(), "drill.holder_killed", 0, report);
  report_recovery(drill.kill_nats(5), "drill.nats_killed", 0, report);
  report_recovery(drill.freeze_holder(), "drill.holder_frozen", 0, report);
  report_recovery(drill.wake_holder(), "drill.holder_woken", 0, report);
  const std::map<std::string, double> bots = drill.finish_bots();
  report.note("drill.bots.mismatches", bots.at("/mismatches"), "NPCs");
  report.at_least("drill.bots.joined", bots.at("/joined"), 2 * kBusyBorder.bots_per_gateway);
  report.at_most("drill.bots.dropped", bots.at("/dropped"), 0);
}

const Part kCrossingsPart("crossings", [](Report& report) {
  run_guarded("crossings", measure_crossings, report);
});
const Part kDrillPart("drill", [](Report& report) { run_guarded("drill", measure_drill, report); });

}  // namespace
}  // namespace townsfolk::bench
