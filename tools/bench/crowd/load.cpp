// Whole towns under load: the real `new`, `serve` and `bot`, sharing this machine's cores.
#include "tools/bench/harness/temporary_folder.h"
#include "tools/bench/load/load_run.h"
#include "tools/bench/processes/running_server.h"

namespace townsfolk::bench {
namespace {

constexpr double kWalkingShareMin = 0.5;

std::optional<LoadFigures> load_new_town(int npcs, LoadPlan plan, const std::string& name,
                                         Report& report) {
  const TemporaryFolder temporary;
  const std::filesystem::path& folder = temporary.path();
  Process maker({"new", folder, "--plain", "--npcs", std::to_string(npcs), "--json"});
  if (maker.wait(600).status != 0) {
    report.unmeasured(name, maker.errors());
    return std::nullopt;
  }
  report.at_least(name + ".npcs_per_m2", npcs / json_numbers(maker).at("/ground_m2"), 0.1);

  plan.server_arguments.push_back(folder / "world.yaml");
  // A town starts with everyone standing. The margin keeps the first readings above the target.
  plan.wait_for_walking_share = kWalkingShareMin + 0.05;
  const LoadFigures figures = run_load(plan, name, report);
  report.at_least(name + ".walking_share", figures.walking_share_min, kWalkingShareMin);
  return figures;
}

void run_full_detail_town(Report& report) {
  const LoadPlan plan{.server_arguments = {"--detail", "full"}, .clients = 1000};
  if (const auto figures = load_new_town(100'000, plan, "town", report)) {
    report.note("town.memory", figures->peak_memory_bytes / 1e6, "MB");
  }
}

void run_million_town(Report& report) {
  if (const auto figures = load_new_town(1'000'000, {.clients = 100}, "million", report)) {
    report.at_most("million.memory_gb", figures->peak_memory_bytes / 1e9, 1);
    report.at_most("million.start_s", figures->start_s, 60);
  }
}

const Part full_detail_town_part("town", run_full_detail_town);
const Part million_town_part("million", run_million_town);

}  // namespace
}  // namespace townsfolk::bench
