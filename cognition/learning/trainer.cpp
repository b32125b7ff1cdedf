#include "cognition/learning/trainer.h"

#include <algorithm>
#include <cmath>

namespace townsfolk::learning {
namespace {

constexpr std::size_t kBatch = 256;
constexpr std::int64_t kDecisionsPerRound = 256;
constexpr std::size_t kLessonsKept = 32768;
constexpr float kRate = 3e-3F;
constexpr float kAnyMoveShare = 0.05F;
// Of the typical effect.
constexpr float kTemptationShare = 0.15F;
constexpr float kLambda = 0.8F;
constexpr float kFollowShare = 0.05F;

// What a good day scores, roughly, so that the network's outputs are near 1 under any rules.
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
      temptation_(kTemptationShare * rules.typical_effect()),
      geography_(rules),
      features_(rules),
      optimiser_(features_.count(), Random(seed, 0, purpose("first weights"))),
      policy_{rules.fingerprint(), rules.walk_minutes, rules.days, score_scale(rules),
              optimiser_.network()},
      judge_(rules, policy_) {}

// Mostly a move that seems nearly the best, since those are what a planner must tell apart.
std::size_t Trainer::explore(std::span<const float> prospects) {
  if (random_.unit() < kAnyMoveShare) return random_.below(moves_.size());
  std::pair<float, std::size_t> chosen;
  for (std::size_t move = 0; move < moves_.size(); ++move) {
    const float luck = random_.unit();
    const std::pair seen(moves_[move].score + prospects[move] + temptation_ * luck * luck, move);
    if (move == 0 || seen > chosen) chosen = seen;
  }
  return chosen.second;
}

void Trainer::live_trial() {
  auto [now, targets] = draw_trial(rules_, random_);
  choices_.clear();
  judge_.aim_at(targets);
  while (!is_nightfall(rules_, now)) {
    moves_.clear();
    list_moves(rules_, geography_, now, targets, moves_);
    const std::span<const float> prospects = judge_.prospects(moves_);
    const auto worth = [&](std::size_t move) { return moves_[move].score + prospects[move]; };
    std::size_t best = 0;
    for (std::size_t move = 1; move < moves_.size(); ++move) {
      if (worth(move) > worth(best)) best = move;
    }
    const std::size_t made = explore(prospects);
    Choice& choice = choices_.emplace_back(
        Choice{now, worth(best), made == best ? kLambda : 0, prospects[best]});
    now = moves_[made].after;
    if (is_nightfall(rules_, now) && now.days_left > 1) {
      choice.next_forecast =
          choice.next_forecast / kNightDiscount - pass_night(rules_, targets, now);
      choice.next_share *= kNightDiscount;
    }
  }
  remember(targets);
}

// Goes backwards, and corrects each forecast by what came of the next. A move that was made to
// explore says nothing of the best one, so the corrections stop there.
void Trainer::remember(const Bounds& targets) {
  float to_come = 0;
  for (std::size_t i = choices_.size(); i-- > 0;) {
    const Choice& choice = choices_[i];
    to_come = choice.best_worth + choice.next_share * (to_come - choice.next_forecast);
    if (lessons_.size() < kLessonsKept) lessons_.emplace_back();
    lessons_[decisions_++ % kLessonsKept] = {choice.situation, targets, to_come / policy_.scale};
  }
}

void Trainer::study(float rate) {
  constexpr float kErrorShare = 0.05F;
  optimiser_.batch().clear();
  batch_targets_.clear();
  while (batch_targets_.size() < kBatch) {
    const Lesson& lesson = lessons_[random_.below(lessons_.size())];
    features_.describe(lesson.situation, lesson.targets, optimiser_.batch());
    batch_targets_.push_back(lesson.to_come);
  }
  const float error = optimiser_.fit(batch_targets_, rate);
  error_ += (error - error_) * std::max(kErrorShare, 1.0F / static_cast<float>(rounds_));
}

void Trainer::run_round(float progress) {
  constexpr std::int64_t kRoundsPerPull = 4;
  ++rounds_;
  while (decisions_ < rounds_ * kDecisionsPerRound) live_trial();
  study(kRate * (1 - progress));
  if (rounds_ % kRoundsPerPull == 0) {
    optimiser_.pull(policy_.network, kFollowShare * kRoundsPerPull);
  }
}

std::int64_t rounds_for(const Rules& rules, double effort) {
  constexpr double kRoundsPerSize = 12;
  constexpr double kRoundsMin = 1500;
  constexpr double kRoundsMax = 8000;
  const double steps = 1.0 * rules.days * rules.day_minutes / rules.step_minutes();
  const double size = std::sqrt(steps) * rules.attributes.size() * rules.activities.size();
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
