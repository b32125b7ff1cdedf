#include "cognition/learning/planner.h"

#include <algorithm>
#include <optional>

#include "base/random.h"

namespace townsfolk::learning {
namespace {

// A random bonus lasts for this many steps. A shorter one would cause pointless changes of
// activity.
constexpr int kWhimSteps = 3;

std::uint32_t key_of(const Situation& situation) {
  std::uint32_t key = situation.minute * kActivitiesMax + situation.previous;
  for (const Amount amount : situation.attributes) key = key * 31 + amount;
  return key;
}

float whim_for(const PlanRequest& request, const Step& step, int step_minutes) {
  if (request.whim == 0 || step.activity == kWaiting) return 0;
  Random random(request.whim_seed, step.activity, step.starts / (kWhimSteps * step_minutes));
  return random.between(-request.whim, request.whim);
}

}  // namespace

void Planner::expand(const PlanRequest& request, Geography& geography, std::uint32_t node) {
  const Node& from = nodes_[node];
  listed_.clear();
  list_moves(rules_, geography, from.move.after, request.targets, listed_, request.outlook);
  for (const Move& move : listed_) {
    const bool is_full = (request.full_places >> move.after.place & 1) != 0;
    if (is_full && move.step.activity != kWaiting && move.step.leaves < request.full_until)
      continue;
    Trail trail{
        node,
        from.trail.biased_score + move.score + whim_for(request, move.step, rules_.step_minutes()),
        key_of(move.after)};
    if (request.diligence > 0) trail.biased_score += request.diligence * working_life_->worth(move);
    std::size_t same = 0;
    while (same < moves_.size() &&
           (trails_[same].key != trail.key || moves_[same].after != move.after)) {
      ++same;
    }
    if (same == moves_.size()) {
      moves_.push_back(move);
      trails_.push_back(trail);
    } else if (trail.biased_score > trails_[same].biased_score) {
      moves_[same] = move;
      trails_[same] = trail;
    }
  }
}

std::uint32_t Planner::rank(const PlanRequest& request) {
  const std::span<const float> future_scores = evaluator_.future_scores(moves_);
  ranking_.clear();
  for (std::uint32_t i = 0; i < moves_.size(); ++i) {
    // Negated, so that the best sorts first and ties go to the earlier move.
    ranking_.emplace_back(-(trails_[i].biased_score + future_scores[i]), i);
  }
  if (request.diligence == 0) return moves_.size();
  const std::span<const float> worths = working_life_->future_worths(moves_);
  for (auto& [negated, i] : ranking_) negated -= request.diligence * worths[i];
  return 2 * moves_.size();
}

DayPlan Planner::plan(const PlanRequest& request, Geography& geography) {
  if (is_nightfall(rules_, request.now)) return {.nightfall = request.now};
  evaluator_.set_goal(request.targets, request.outlook);
  if (request.diligence > 0) {
    if (!working_life_) working_life_ = std::make_unique<WorkingLife>(rules_, policy_);
    working_life_->set_goal(request.targets, request.outlook);
  }
  nodes_.assign(1, {{.after = request.now}, {}});
  // Whether the best day so far keeps the bounds, and its value.
  std::optional<std::pair<bool, float>> best_value;
  Node best;
  std::uint32_t work = 0;
  for (std::uint32_t expanded = 0; expanded < nodes_.size();) {
    moves_.clear();
    trails_.clear();
    while (expanded < nodes_.size()) expand(request, geography, expanded++);

    work += rank(request);
    const std::size_t kept = std::min(request.beam, ranking_.size());
    std::partial_sort(ranking_.begin(), ranking_.begin() + kept, ranking_.end());
    for (const auto& [negated, i] : std::span(ranking_).first(kept)) {
      if (!is_nightfall(rules_, moves_[i].after)) {
        nodes_.push_back({moves_[i], trails_[i]});
        continue;
      }
      const std::pair value(request.kept && request.kept->admit(moves_[i].after.attributes),
                            -negated);
      if (!best_value || value > *best_value) {
        best_value = value;
        best = {moves_[i], trails_[i]};
      }
    }
  }

  DayPlan day{.nightfall = best.move.after, .work = work};
  for (const Node* node = &best; node->trail.parent != kNoParent;
       node = &nodes_[node->trail.parent]) {
    day.steps.push_back(node->move.step);
    day.score += node->move.score;
  }
  std::ranges::reverse(day.steps);
  return day;
}

}  // namespace townsfolk::learning
