// Large towns with everything on, served by this build and by the last release in one run.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "tools/bench/harness/harness.h"
#include "tools/bench/million/trial.h"

namespace townsfolk::bench {
namespace {

constexpr std::array kTownSizes = {50'000,  100'000, 150'000,   200'000,   300'000,
                                   500'000, 750'000, 1'000'000, 1'500'000, 2'000'000};

void ratio_at_most(Report& report, const std::string& name, double figure, double baseline,
                   double target) {
  report.verdict(name,
                 fmt::format("figure={:.4g} baseline={:.4g} ratio={:.3f} target={}", figure,
                             baseline, figure / baseline, target),
                 figure <= baseline * target);
}

void check_nothing_shed(Report& report, const std::string& name, const TrialFigures& figures) {
  report.at_most(name + ".overload", figures.overload, 0);
  report.at_most(name + ".bots_lost", figures.bots_lost, 0);
  report.at_most(name + ".mismatches", figures.mismatches, 0);
}

// The release's CPU time counts as it is, even where the release sheds work.
void compare_with_release(Report& report, const std::string& name, TrialPlan plan) {
  const TrialFigures& own = run_trial(plan);
  plan.is_release = true;
  const TrialFigures& release = run_trial(plan);
  ratio_at_most(report, name + ".cpu", own.cores, release.cores, 0.5);
  check_nothing_shed(report, name, own);
  ratio_at_most(report, name + ".bytes", own.bytes_per_visible_npc_s,
                release.bytes_per_visible_npc_s, 1);
  ratio_at_most(report, name + ".overlaps", own.overlapping_share, release.overlapping_share, 1);
  report.note(name + ".position_error_max", own.position_error_max_m,
              fmt::format("m; the release's is {:.3f}", release.position_error_max_m));
}

void measure_plain(Report& report) { compare_with_release(report, "plain", {}); }

void measure_clients(Report& report) {
  compare_with_release(report, "clients", {.npcs = 100'000, .bots = 4000, .has_minds = true});
}

void measure_minds(Report& report) {
  const TrialFigures& minds = run_trial({.has_minds = true});
  ratio_at_most(report, "minds.cpu", minds.cores, run_trial({}).cores, 1.3);
  check_nothing_shed(report, "minds", minds);
}

void measure_state(Report& report) {
  const TrialFigures& state = run_trial({.has_state = true, .kills = true});
  ratio_at_most(report, "state.cpu", state.cores, run_trial({}).cores, 1.1);
  check_nothing_shed(report, "state", state);
  report.at_least("state.ticks_within_50ms", state.share_within_50_ms, 0.999);
  ratio_at_most(report, "state.disk", state.disk_mb_per_s,
                run_trial({.is_release = true, .has_state = true}).disk_mb_per_s, 0.1);
  report.at_most("state.restart_s", state.restart_s, 30);
}

// Starts at `guess`, and goes up while the town holds, or else down until it does. Gives 0 if none
// does.
int find_largest_town(bool is_release, int guess) {
  const auto holds = [&](int npcs) {
    return run_trial({is_release, npcs, 1000, /*has_minds=*/true, /*has_state=*/true})
        .holds_20_hz();
  };
  const auto* size = std::ranges::find(kTownSizes, guess);
  while (!holds(*size)) {
    if (size == kTownSizes.begin()) return 0;
    --size;
  }
  while (size + 1 != kTownSizes.end() && holds(size[1])) ++size;
  return *size;
}

void measure_largest(Report& report) {
  const int own = find_largest_town(false, 1'000'000);
  const int release = find_largest_town(true, 150'000);
  report.verdict("largest", fmt::format("npcs={} release={} target=5x", own, release),
                 own > 0 && own >= 5 * release);
}

const Part kPlainPart("plain", measure_plain);
const Part kMindsPart("minds", measure_minds);
const Part kStatePart("state", measure_state);
const Part kClientsPart("clients", measure_clients);
const Part kLargestPart("largest", measure_largest);

}  // namespace
}  // namespace townsfolk::bench
