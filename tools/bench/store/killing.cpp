// SIGKILL at 200 random moments, under a stream of commands.
#include <fmt/core.h>

#include <fstream>
#include <random>

#include "tools/bench/harness/harness.h"
#include "tools/bench/harness/temporary_folder.h"
#include "tools/bench/kills/kills.h"
#include "tools/bench/kills/small_town.h"

namespace townsfolk::bench {
namespace {

constexpr int kKillCount = 200;

void measure_kills(Report& report) {
  const TemporaryFolder folder;
  std::ofstream(folder.path() / "world.yaml") << kSmallTown << kSmallTownPlanners;
  const std::uint32_t seed = std::random_device()();
  const KillTally tally =
      run_kills(folder.path() / "world.yaml", folder.path() / "state", kKillCount, seed,
                [](const KillTally& so_far) {
                  if (so_far.kills % 20 != 0) return;
                  fmt::print(stderr, "# {} of {} kills\n", so_far.kills, kKillCount);
                });
  report.note("kills.while_starting", tally.kills_while_starting, "kills");
  report.note("kills.while_saving", tally.kills_while_saving, "kills");
  report.note("kills.answered", tally.answered, "commands");
  report.note("kills.retried", tally.retried, "commands");
  report.note("kills.retried_but_kept", tally.found_kept, "commands");
  report.at_least("kills.survived", tally.kills, kKillCount);
  report.at_most("kills.lost", tally.lost, 0);
  report.at_most("kills.doubled", tally.doubled, 0);
  report.at_most("kills.wrong_answers", tally.wrong_answers, 0);
  report.at_most("kills.journals_diverged", tally.divergences, 0);
}

const Part kKills("kills", measure_kills);

}  // namespace
}  // namespace townsfolk::bench
