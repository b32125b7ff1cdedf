#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "cognition/learning/policy.h"
#include "cognition/learning/working_life.h"

namespace townsfolk::learning {

inline constexpr std::size_t kBeam = 6;

struct PlanRequest {
  Situation now;
  Bounds targets;
  // The beam width: how many partial days are kept at each depth. With 1 there is no search.
  std::size_t beam = kBeam;
  // The largest random bonus or penalty on an activity at a time of day. `whim_seed` fixes the
  // values.
  float whim = 0;
  std::uint64_t whim_seed = 0;
  // A bit for each place that the NPC must not leave for before the minute `full_until`.
  std::uint32_t full_places = 0;
  int full_until = 0;
  // It must hold today and the goal's other days, if the rules have a limited activity.
  Outlook outlook;
  // What WorkingLife's worth counts for, beside the score.
  float diligence = 0;
  // A day that ends within these bounds is chosen before any that does not.
  std::optional<Bounds> kept;
};

struct DayPlan {
  std::vector<Step> steps;
  Situation nightfall;
  // The day's score, without any bonus.
  float score = 0;
  // How many moves the search ranked.
  std::uint32_t work = 0;
};

// Plans the rest of a day, by a beam search that ranks partial days with a policy. It holds one
// thread's working memory, and its results depend on its arguments alone.
class Planner {
 public:
  Planner(const Rules& rules, const Policy& policy)
      : rules_(rules), policy_(policy), evaluator_(rules, policy) {}

  DayPlan plan(const PlanRequest& request, Geography& geography);

 private:
  static constexpr std::uint32_t kNoParent = UINT32_MAX;

  // The search path that led to a move.
  struct Trail {
    std::uint32_t parent = kNoParent;
    float biased_score = 0;  // The day's score so far, with all bonuses.
    std::uint32_t key = 0;
  };
  struct Node {
    Move move;
    Trail trail;
  };

  void expand(const PlanRequest& request, Geography& geography, std::uint32_t node);
  // Fills `ranking_` from `moves_`, and gives the work that it took.
  std::uint32_t rank(const PlanRequest& request);

  const Rules& rules_;
  const Policy& policy_;
  Evaluator evaluator_;
  // It is made when it is first needed.
  std::unique_ptr<WorkingLife> working_life_;
  std::vector<Node> nodes_;
  std::vector<Move> listed_;
  // The candidates of one depth. No two end in the same situation.
  std::vector<Move> moves_;
  std::vector<Trail> trails_;
  std::vector<std::pair<float, std::uint32_t>> ranking_;
};

}  // namespace townsfolk::learning
