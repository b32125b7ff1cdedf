#include "cognition/learning/trainer.h"

#include <algorithm>
#include <cmath>

namespace townsfolk::learning {
namespace {

constexpr std::size_t kBatch = 256;
constexpr std::int64_t kDecisionsPerRound = 256;
constexpr std::size_t kSamplesKept = 32768;
constexpr float kRate = 3e-3F;
constexpr float kAnyMoveShare = 0.05F;
// The largest exploration bonus, as a share of the typical effect.
constexpr float kExplorationShare = 0.15F;
constexpr float kLambda = 0.8F;
constexpr float kFollowShare = 0.05F;

// Estimates a good day's score, so that the network's outputs are near 1 under any rules.
float score_scale(const Rules& rules) {
  float whole_ranges = 0;
  for (const Attribute& attribute : rules.attributes) {
    whole_ranges += attribute.weight * static_cast<float>(attribute.most - attribute.least) / kUnit;
  }
  const float all_steps = rules.typical_effect() *
                          static_cast<float>(rules.days * rules.day_minutes) / rules.step_minutes();
  return std::max(std::min(whole_ranges, all_steps) / 6, 1e-6F);
}

}  // namespace

Trainer::Trainer(const Rules& rules, std::uint64_t seed)
    : rules_(rules),
      random_(seed, 0, purpose("training")),
      exploration_bonus_(kExplorationShare * rules.typical_effect()),
      geography_(rules),
      features_(rules),
      optimiser_(features_.count(), Random(seed, 0, purpose("first weights"))),
      policy_{rules.fingerprint(), rules.walk_minutes, rules.days, score_scale(rules),
              optimiser_.network()},
      evaluator_(rules, policy_) {}

// Chooses the move to make. Usually it is one that seems nearly the best, because a planner must
// tell those apart.
std::size_t Trainer::explore(std::span<const float> future_scores) {
  if (random_.unit() < kAnyMoveShare) return random_.below(moves_.size());
  std::pair<float, std::size_t> chosen;
  for (std::size_t move = 0; move < moves_.size(); ++move) {
    const float luck = random_.unit();
    const std::pair seen(
        moves_[move].score + future_scores[move] + exploration_bonus_ * luck * luck, move);
    if (move == 0 || seen > chosen) chosen = seen;
  }
  return chosen.second;
}

void Trainer::run_episode() {
  const auto trial = std::make_shared<const Trial>(draw_trial(rules_, random_));
  const Bounds& targets = trial->targets;
  Situation now = trial->start;
  choices_.clear();
  evaluator_.set_goal(targets, trial->outlook);
  while (!is_nightfall(rules_, now)) {
    moves_.clear();
    list_moves(rules_, geography_, now, targets, moves_, trial->outlook);
    const std::span<const float> future_scores = evaluator_.future_scores(moves_);
    const auto value_of = [&](std::size_t move) {
      return moves_[move].score + future_scores[move];
    };
    std::size_t best = 0;
    for (std::size_t move = 1; move < moves_.size(); ++move) {
      if (value_of(move) > value_of(best)) best = move;
    }
    const std::size_t made = explore(future_scores);
    Choice& choice = choices_.emplace_back(
        Choice{now, value_of(best), made == best ? kLambda : 0, future_scores[best]});
    now = moves_[made].after;
    if (is_nightfall(rules_, now) && now.days_left > 1) {
      choice.next_forecast =
          choice.next_forecast / kNightDiscount - pass_night(rules_, targets, now);
      choice.next_share *= kNightDiscount;
    }
  }
  store_samples(trial);
}

// Computes the lambda-returns backwards, and stores them as samples. An exploratory move says
// nothing about the best move, so the return is cut there.
void Trainer::store_samples(const std::shared_ptr<const Trial>& trial) {
  float future_score = 0;
  for (std::size_t i = choices_.size(); i-- > 0;) {
    const Choice& choice = choices_[i];
    future_score = choice.best_value + choice.next_share * (future_score - choice.next_forecast);
    if (samples_.size() < kSamplesKept) samples_.emplace_back();
    samples_[decisions_++ % kSamplesKept] = {choice.situation, trial, future_score / policy_.scale};
  }
}

void Trainer::fit_batch(float rate) {
  constexpr float kErrorShare = 0.05F;
  optimiser_.batch().clear();
  batch_targets_.clear();
  while (batch_targets_.size() < kBatch) {
    const Sample& sample = samples_[random_.below(samples_.size())];
    features_.describe(sample.situation, sample.trial->targets, sample.trial->outlook,
                       optimiser_.batch());
    batch_targets_.push_back(sample.future_score);
  }
  const float error = optimiser_.fit(batch_targets_, rate);
  error_ += (error - error_) * std::max(kErrorShare, 1.0F / static_cast<float>(rounds_));
}

void Trainer::run_round(float progress) {
  constexpr std::int64_t kRoundsPerBlend = 4;
  ++rounds_;
  while (decisions_ < rounds_ * kDecisionsPerRound) run_episode();
  fit_batch(kRate * (1 - progress));
  if (rounds_ % kRoundsPerBlend == 0) {
    optimiser_.blend_into(policy_.network, kFollowShare * kRoundsPerBlend);
  }
}

std::int64_t rounds_for(const Rules& rules, double effort) {
  constexpr double kRoundsPerSize = 12;
  constexpr double kRoundsMin = 1500;
  constexpr double kRoundsMax = 8000;
  const double steps = 1.0 * rules.days * rules.day_minutes / rules.step_minutes();
  const double size = std::sqrt(steps) * rules.attributes.size() * rules.activities.size();
  // An outlook gives the policy more to learn.
  if (!rules.limited.empty()) effort *= 2;
  return std::llround(
      std::ceil(effort * std::clamp(kRoundsPerSize * size, kRoundsMin, kRoundsMax)));
}

Policy train(const Rules& rules, std::uint64_t seed, std::int64_t rounds,
             const std::function<void(const Trainer&, float)>& after_round) {
  Trainer trainer(rules, seed);
  const auto share = [rounds](std::int64_t done) {
    return static_cast<float>(static_cast<double>(done) / static_cast<double>(rounds));
  };
  for (std::int64_t round = 0; round < rounds; ++round) {
    trainer.run_round(share(round));
    if (after_round) after_round(trainer, share(round + 1));
  }
  return trainer.policy();
}

}  // namespace townsfolk::learning
