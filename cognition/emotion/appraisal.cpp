#include "cognition/emotion/appraisal.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace townsfolk::emotion {

bool Condition::is_pleasant() const {
  if (desirable) return *desirable != (prospect == Prospect::kDisconfirmed);
  if (fortunate) return *fortunate == likes_other.value_or(true);
  return praiseworthy.value_or(appealing.value_or(false));
}

float Condition::weight_in(const Situation& situation) const {
  if (prospect.value_or(situation.prospect) != situation.prospect ||
      likes_other.value_or(situation.likes_other) != situation.likes_other ||
      own_act.value_or(situation.own_act) != situation.own_act) {
    return 0;
  }
  float sum = 0;
  float tested = 0;
  for (const auto& [positive, value] :
       {std::pair(desirable, situation.desirability), std::pair(fortunate, situation.fortune),
        std::pair(praiseworthy, situation.praiseworthiness),
        std::pair(appealing, situation.appeal)}) {
    if (!positive) continue;
    if (value == 0 || (value > 0) != *positive) return 0;
    sum += std::abs(value);
    ++tested;
  }
  return tested == 0 ? 0 : sum / tested;
}

float intensity_at(float distance_m, float motive, float near_m, float far_m) {
  if (distance_m <= near_m) return 1;
  if (distance_m > far_m) return motive;
  return std::max((far_m - distance_m) / (far_m - near_m), motive);
}

float AppraisalRule::intensity(const Situation& situation, const Personality& personality,
                               float motive, float distance_m) const {
  const float weight = when.weight_in(situation);
  if (weight == 0) return 0;
  const float stretch = personality.factor(traits);
  return weight * intensity_at(distance_m, motive, near_m * stretch, far_m * stretch);
}

}  // namespace townsfolk::emotion
