// The real server and the real bot, side by side.
#include "tools/bench/load/load_run.h"
#include "tools/bench/stream/berlin.h"

namespace townsfolk::bench {
namespace {

void run_thousand_clients(Report& report) {
  const auto berlin = find_berlin(report, "serve");
  if (!berlin) return;
  const LoadFigures figures = run_load(
      {.server_arguments = {*berlin, "--start", kBerlinStart}, .clients = 1000, .verify = true},
      "serve", report);
  report.at_least("serve.compared", figures.compared, 1);
  report.at_most("serve.mismatches", figures.mismatches, 0);
}

const Part thousand_clients_part("serve", run_thousand_clients);

}  // namespace
}  // namespace townsfolk::bench
