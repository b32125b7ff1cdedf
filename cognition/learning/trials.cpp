#include "cognition/learning/trials.h"

#include <algorithm>

namespace townsfolk::learning {
namespace {

Amount draw_amount(const Rules& rules, std::size_t attribute, Random& random) {
  const Attribute& range = rules.attributes[attribute];
  const Amount grain = rules.grain(attribute);
  return range.least +
         grain * static_cast<Amount>(random.below((range.most - range.least) / grain + 1));
}

// Some shapes are fully random, because the director may set any goal.
GoalShape draw_shape(const Rules& rules, Random& random) {
  constexpr float kOwnShare = 0.8F;
  using enum TargetKind;
  constexpr std::array kKinds = {kNone,    kNone,  kNone,  kAtLeast, kAtLeast,
                                 kAtLeast, kExact, kExact, kAtMost,  kBetween};
  if (!rules.goal_shapes.empty() && random.unit() < kOwnShare) {
    return rules.goal_shapes[random.below(rules.goal_shapes.size())];
  }
  GoalShape shape{};
  for (TargetKind& kind : shape) kind = kKinds.at(random.below(kKinds.size()));
  return shape;
}

// The hours are random, so that a policy serves any `days` and any condition.
Outlook draw_outlook(const Rules& rules, Random& random) {
  constexpr std::array kSharesOfDays = {0.15F, 0.15F, 0.3F, 0.5F, 0.8F, 1.0F};
  constexpr float kPartOfDayShare = 0.25F;
  Outlook outlook(rules.limited.empty() ? 0 : rules.days);
  for (const std::uint8_t index : rules.limited) {
    const float share = kSharesOfDays.at(random.below(kSharesOfDays.size()));
    for (DayHours& day : outlook) {
      Hours& hours = day.emplace_back();
      if (random.unit() >= share) continue;
      Hours::Span span{0, rules.day_minutes};
      if (random.unit() < kPartOfDayShare) {
        (random.below(2) == 0 ? span.from : span.until) =
            static_cast<int>(random.below(rules.day_minutes));
      }
      hours.add(span);
      hours.fit_to(rules.activities[index]);
    }
  }
  return outlook;
}

// `run_day` advances a situation to nightfall, and returns that day's score.
template <typename RunDay>
float mean_score(const Rules& rules, std::span<const Trial> trials, const RunDay& run_day) {
  double sum = 0;
  for (const auto& [start, targets, outlook] : trials) {
    Situation now = start;
    sum += run_day(now, targets, outlook);
    while (now.days_left > 1) {
      sum += pass_night(rules, targets, now);
      sum += run_day(now, targets, outlook);
    }
  }
  return static_cast<float>(sum / static_cast<double>(trials.size()));
}

}  // namespace

Trial draw_trial(const Rules& rules, Random& random) {
  Trial trial{.start = {.days_left = 1 + static_cast<int>(random.below(rules.days))}};
  const GoalShape shape = draw_shape(rules, random);
  // Designers often start people with little.
  const bool starts_low = random.below(4) == 0;
  for (std::size_t i = 0; i < rules.attributes.size(); ++i) {
    const Amount start = draw_amount(rules, i, random);
    const Amount target = draw_amount(rules, i, random);
    const Amount other = draw_amount(rules, i, random);
    trial.start.attributes[i] = starts_low ? std::min(start, draw_amount(rules, i, random)) : start;
    if (shape[i] == TargetKind::kExact) trial.targets.low[i] = trial.targets.high[i] = target;
    if (shape[i] == TargetKind::kAtLeast) trial.targets.low[i] = std::max(target, other);
    if (shape[i] == TargetKind::kAtMost) trial.targets.high[i] = std::min(target, other);
    if (shape[i] == TargetKind::kBetween) {
      trial.targets.low[i] = std::min(target, other);
      trial.targets.high[i] = std::max(target, other);
    }
  }
  trial.outlook = draw_outlook(rules, random);
  return trial;
}

std::vector<Trial> unseen_trials(const Rules& rules, std::size_t count) {
  Random random(0, 0, purpose("unseen trials"));
  std::vector<Trial> trials(count);
  for (Trial& trial : trials) {
    trial = draw_trial(rules, random);
    trial.start.days_left = rules.days;
  }
  return trials;
}

float greedy_score(const Rules& rules, std::span<const Trial> trials) {
  TypicalGeography geography(rules);
  std::vector<Move> moves;
  return mean_score(rules, trials,
                    [&](Situation& now, const Bounds& targets, const Outlook& outlook) {
                      float score = 0;
                      while (!is_nightfall(rules, now)) {
                        moves.clear();
                        list_moves(rules, geography, now, targets, moves, outlook);
                        const Move& best = *std::ranges::max_element(moves, {}, &Move::score);
                        score += best.score;
                        now = best.after;
                      }
                      return score;
                    });
}

float planned_score(const Rules& rules, const Policy& policy, std::size_t beam,
                    std::span<const Trial> trials) {
  TypicalGeography geography(rules);
  Planner planner(rules, policy);
  return mean_score(
      rules, trials, [&](Situation& now, const Bounds& targets, const Outlook& outlook) {
        const DayPlan day = planner.plan(
            {.now = now, .targets = targets, .beam = beam, .outlook = outlook}, geography);
        now = day.nightfall;
        return day.score;
      });
}

}  // namespace townsfolk::learning
