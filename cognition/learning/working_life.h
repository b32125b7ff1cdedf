#pragma once

#include <optional>
#include <span>
#include <vector>

#include "cognition/learning/policy.h"

namespace townsfolk::learning {

// How many days of work are weighed, so that today's leaves the NPC fit for tomorrow's.
inline constexpr int kWorkDaysAhead = 2;

// Gives moves a worth for an NPC that has no progress left to make. Its work is whatever serves its
// main target, and the worth is the progress that the work would make if that target were still far
// away. It holds one thread's working memory.
class WorkingLife {
 public:
  WorkingLife(const Rules& rules, const Policy& policy);

  // Call it before each search. The outlook must outlive the search.
  void set_goal(const Bounds& targets, const Outlook& outlook);
  float worth(const Move& move) const;
  // Returns the predicted worth of the moves after each move. Valid until the next call.
  std::span<const float> future_worths(std::span<const Move> moves);

 private:
  // A target with one bound.
  struct MainTarget {
    std::size_t attribute = 0;
    // 1 for `at_least`, and -1 for `at_most`.
    int direction = 1;
  };

  std::optional<MainTarget> find_main_target(const Bounds& targets, int direction) const;
  std::int64_t daily_bound(const MainTarget& target) const;

  const Rules& rules_;
  Evaluator evaluator_;
  int days_ahead_;
  // The worth of a minute in any activity away from home, and the cost of a minute of waiting.
  float busy_worth_;
  // day_change_bound() for each attribute.
  std::array<std::int64_t, kAttributesMax> daily_rise_{};
  std::array<std::int64_t, kAttributesMax> daily_fall_{};

  std::optional<MainTarget> main_;
  // The amount of the main target's attribute that the policy is shown.
  Amount far_amount_ = 0;
  std::vector<Move> far_moves_;
  std::vector<float> zeros_;
};

}  // namespace townsfolk::learning
