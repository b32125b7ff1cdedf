// Trains on the bazaar for a minute, and compares the plans with exact optima.
#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "cognition/learning/trainer.h"
#include "tools/bench/harness/harness.h"
#include "tools/bench/learning/bazaar.h"
#include "tools/bench/learning/processor_time.h"

namespace townsfolk::bench {
namespace {

using bazaar::Case;

constexpr double kTrainingS = 60;
constexpr std::size_t kDaysTimed = 100'000;
constexpr std::size_t kExactSample = 100;

struct Result {
  std::vector<int> scores;
  double share = 0;
  double worst_decile = 0;
  double day_us = 0;
};

// Cycles through the cases until it has planned that many days.
Result measure(std::span<const Case> cases, std::size_t days,
               const std::function<int(const Case&)>& score_day) {
  Result result{std::vector<int>(cases.size())};
  days = std::max(days, cases.size());
  const double start_s = processor_s();
  for (std::size_t day = 0; day < days; ++day) {
    result.scores[day % cases.size()] = score_day(cases[day % cases.size()]);
  }
  result.day_us = (processor_s() - start_s) * 1e6 / static_cast<double>(days);

  const auto percent = [&](const std::vector<std::size_t>& rows) {
    double scored = 0;
    double optimal = 0;
    for (const std::size_t row : rows) {
      scored += result.scores[row];
      optimal += cases[row].optimal;
    }
    return 100 * scored / optimal;
  };
  std::vector<std::size_t> rows(cases.size());
  std::iota(rows.begin(), rows.end(), 0);
  result.share = percent(rows);
  std::erase_if(rows, [&](std::size_t row) { return cases[row].optimal <= 0; });
  std::ranges::stable_sort(
      rows, {}, [&](std::size_t row) { return 1.0 * result.scores[row] / cases[row].optimal; });
  rows.resize(std::min(rows.size(), (cases.size() + 9) / 10));
  result.worst_decile = percent(rows);
  return result;
}

// Measures the narrowest beam search without learning that takes at least `day_us`.
Result unlearned_given(std::span<const Case> cases, double day_us, const Report& report) {
  constexpr std::size_t kDaysPerWidth = 1000;
  bazaar::Search search;
  for (std::size_t width = 8;; width += width / 8) {
    const Result result = measure(
        cases, kDaysPerWidth, [&](const Case& given) { return search.best_score(given, width); });
    if (result.day_us < day_us && result.share < 100) continue;
    report.note("unlearned_beam", static_cast<double>(width), "states an hour");
    return result;
  }
}

void note_result(const Report& report, const std::string& name, const Result& result) {
  report.note(name + "_share", result.share, "%");
  report.note(name + "_worst_decile", result.worst_decile, "%");
  report.note(name + "_day", result.day_us, "us");
}

void run_optima(Report& report) {
  const std::vector<Case> cases = bazaar::read_cases(shared_folder() / "data/bazaar-optima.csv");
  if (cases.empty()) {
    report.unmeasured("share", "there are no rows in data/bazaar-optima.csv of the shared folder");
    return;
  }
  const learning::Rules rules = bazaar::product_rules();
  const double start_s = processor_s();
  learning::Trainer trainer(rules, 1);
  double spent_s = 0;
  while (spent_s < kTrainingS) {
    trainer.run_round(static_cast<float>(spent_s / kTrainingS));
    spent_s = processor_s() - start_s;
  }
  report.note("trained_on", static_cast<double>(trainer.decisions()) / 1e6, "million decisions");

  // Each plan is scored by the bazaar's own arithmetic, inside the timing.
  learning::Planner planner(rules, trainer.policy());
  learning::TypicalGeography geography(rules);
  int broken = 0;
  const auto learned = [&](std::size_t beam, std::size_t days) {
    return measure(cases, days, [&](const Case& given) {
      const learning::Trial trial = bazaar::to_trial(given);
      const auto score = bazaar::score_of(
          given, planner.plan({trial.start, trial.targets, beam}, geography).steps);
      broken += score ? 0 : 1;
      return score.value_or(0);
    });
  };
  const Result alone = learned(1, kDaysTimed / 10);
  const Result with_beam = learned(learning::kBeam, kDaysTimed);
  const Result unlearned = unlearned_given(cases, with_beam.day_us, report);
  const Result greedy = measure(cases, kDaysTimed / 10, [&](const Case& given) {
    const learning::Trial trial = bazaar::to_trial(given);
    return static_cast<int>(std::lround(learning::greedy_score(rules, {&trial, 1})));
  });
  bazaar::Search search;
  const Result exact =
      measure(std::span(cases).first(std::min(kExactSample, cases.size())), 0,
              [&](const Case& given) { return search.best_score(given, bazaar::Search::kExact); });

  // The greedy and exact scores show that the product's model and the baseline's both match the
  // bazaar.
  int unlike = 0;
  for (std::size_t row = 0; row < cases.size(); ++row) {
    unlike += greedy.scores[row] != cases[row].greedy ? 1 : 0;
    unlike += row < exact.scores.size() && exact.scores[row] != cases[row].optimal ? 1 : 0;
  }
  note_result(report, "greedy", greedy);
  note_result(report, "unlearned", unlearned);
  note_result(report, "no_search", alone);
  note_result(report, "beam", with_beam);
  note_result(report, "exact", exact);
  report.at_most("baseline_scores_unlike_the_file", unlike, 0);
  report.at_most("plans_that_break_a_rule", broken, 0);
  report.at_least("share_percent", with_beam.share, 98);
  report.at_least("worst_decile_percent", with_beam.worst_decile, 88);
  report.at_least("no_search_share_percent", alone.share, 95);
  report.at_least("points_over_unlearned_beam", with_beam.share - unlearned.share, 3);
  report.at_least("times_faster_than_exact", exact.day_us / with_beam.day_us, 50);
}

const Part kOptima("bazaar", run_optima);

}  // namespace
}  // namespace townsfolk::bench
