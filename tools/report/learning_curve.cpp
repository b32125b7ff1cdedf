#include "tools/report/learning_curve.h"

#include "tools/report/plot.h"

namespace townsfolk::report {

LearningCurve::LearningCurve(const learning::Rules& rules)
    : rules_(rules),
      trials_(learning::unseen_trials(rules, kTrials)),
      greedy_score_(learning::greedy_score(rules, trials_)) {}

void LearningCurve::add(const learning::Trainer& trainer, float fraction) {
  // The samples are closer together at first, where the policy learns fastest.
  constexpr float kSpans = 12;
  const float share = static_cast<float>(samples_.size()) / kSpans;
  if (fraction < share * share) return;
  samples_.push_back({trainer.decisions(),
                      learning::planned_score(rules_, trainer.policy(), learning::kBeam, trials_),
                      learning::planned_score(rules_, trainer.policy(), 1, trials_),
                      trainer.error()});
}

std::string LearningCurve::svg(const std::string& world_name) const {
  Plot plot{.title = "Learning to plan the days of " + world_name,
            .x_label = "Thousands of decisions learned from",
            .y_label = "Mean score on unseen goals",
            .second_y_label = "Mean error of forecasts",
            .series = {{"As the town plans"},
                       {"With no search"},
                       {"Greedy planning", {}, Plot::Style::kDashed},
                       {"Error", {}, Plot::Style::kPoints, true}}};
  for (const Sample& sample : samples_) {
    const double thousands = static_cast<double>(sample.decisions) / 1000;
    auto series = plot.series.begin();
    for (const float y : {sample.score, sample.score_without_search, greedy_score_, sample.error}) {
      series++->points.push_back({thousands, y});
    }
  }
  return plot.svg();
}

}  // namespace townsfolk::report
