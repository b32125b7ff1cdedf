#include "cognition/learning/working_life.h"

#include <algorithm>

namespace townsfolk::learning {
namespace {

// The worth of a step in any activity away from home, as a share of the typical effect.
constexpr float kBusyShare = 0.25F;

}  // namespace

WorkingLife::WorkingLife(const Rules& rules, const Policy& policy)
    : rules_(rules),
      evaluator_(rules, policy),
      days_ahead_(std::min(kWorkDaysAhead, policy.days)),
      busy_worth_(kBusyShare * rules.typical_effect() / static_cast<float>(rules.step_minutes())) {
  for (std::size_t i = 0; i < rules.attributes.size(); ++i) {
    daily_rise_[i] = day_change_bound(rules, i, 1);
    daily_fall_[i] = day_change_bound(rules, i, -1);
  }
}

std::int64_t WorkingLife::daily_bound(const MainTarget& target) const {
  return (target.direction > 0 ? daily_rise_ : daily_fall_)[target.attribute];
}

// Of the targets that an activity serves, it is the one that asks for the most, by weight.
std::optional<WorkingLife::MainTarget> WorkingLife::find_main_target(const Bounds& targets,
                                                                     int direction) const {
  std::optional<MainTarget> found;
  float most_asked = 0;
  for (std::size_t i = 0; i < rules_.attributes.size(); ++i) {
    const auto& [name, least, most, weight] = rules_.attributes[i];
    const bool is_open_ended = direction > 0 ? !targets.has_high(i) : !targets.has_low(i);
    const float asked = weight * static_cast<float>(targets.gap(i, direction > 0 ? least : most));
    if (!is_open_ended || asked <= most_asked || daily_bound({i, direction}) == 0) continue;
    found = {i, direction};
    most_asked = asked;
  }
  return found;
}

void WorkingLife::set_goal(const Bounds& targets, const Outlook& outlook) {
  main_ = find_main_target(targets, 1);
  if (!main_) main_ = find_main_target(targets, -1);
  if (!main_) return;
  const auto [attribute, direction] = *main_;
  const auto& [name, least, most, weight] = rules_.attributes[attribute];
  const Amount end = direction > 0 ? most : least;
  const std::int64_t gap = std::min<std::int64_t>(days_ahead_ * daily_bound(*main_), most - least);
  far_amount_ = end - direction * static_cast<Amount>(gap);
  Bounds far_targets = targets;
  (direction > 0 ? far_targets.low : far_targets.high)[attribute] = end;
  evaluator_.set_goal(far_targets, outlook);
}

float WorkingLife::worth(const Move& move) const {
  const float busy = busy_worth_ * static_cast<float>(move.step.ends - move.step.starts);
  if (move.step.activity == kWaiting) return -busy;
  const Activity& activity = rules_.activities[move.step.activity];
  float sum = activity.place == kHomePlace ? 0 : busy;
  if (main_) {
    // The effect counts in full even at the end of the attribute's range.
    sum += rules_.attributes[main_->attribute].weight *
           static_cast<float>(main_->direction * activity.effects[main_->attribute]) / kUnit;
    // The policy's prediction includes the progress towards the other targets, so this must too.
    sum += move.score;
  }
  return sum;
}

std::span<const float> WorkingLife::future_worths(std::span<const Move> moves) {
  if (!main_) {
    zeros_.resize(moves.size());
    return zeros_;
  }
  far_moves_.assign(moves.begin(), moves.end());
  for (Move& move : far_moves_) {
    move.after.attributes[main_->attribute] = far_amount_;
    move.after.days_left = days_ahead_;
  }
  return evaluator_.future_scores(far_moves_);
}

}  // namespace townsfolk::learning
