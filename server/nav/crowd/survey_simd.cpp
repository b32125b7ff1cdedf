#include <algorithm>
#include <bit>
#include <numbers>

#include "server/nav/crowd/survey.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "server/nav/crowd/survey_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace townsfolk::nav::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
// Runs are short, so more than eight lanes would mostly be empty.
using Floats = hn::CappedTag<float, 8>;
using Integers = hn::RebindToSigned<Floats>;
using Vector = hn::Vec<Floats>;

constexpr float kFixedPoint = 4096;
constexpr float kSightM = kCellM / 2;
// Density is a mean over a disc, weighted by 1 - (r / radius)^2.
constexpr float kDensityRadiusM = 1.5F;
constexpr float kDensityWeightM4 = std::numbers::pi_v<float> / 2 * kDensityRadiusM *
                                   kDensityRadiusM * kDensityRadiusM * kDensityRadiusM;
// The distance between centres as two agents pass.
constexpr float kPassM = 0.62F;
// A bias to one side, so that two agents who would meet head-on agree on the side.
constexpr float kKeepSideM = 0.04F;
constexpr float kUrgentM = 0.5F;

HWY_INLINE Vector all(float value) { return hn::Set(Floats(), value); }

HWY_INLINE hn::Vec<Integers> fixed(hn::Mask<Floats> counted, Vector value) {
  return hn::ConvertTo(Integers(), hn::IfThenElseZero(counted, value * all(kFixedPoint)));
}

HWY_INLINE float total(hn::Vec<Integers> sums) {
  return static_cast<float>(hn::GetLane(hn::SumOfLanes(Integers(), sums))) * (1 / kFixedPoint);
}

HWY_INLINE void note_close(hn::Mask<Floats> close, std::uint32_t first, std::uint32_t self,
                           Survey& survey) {
  std::uint8_t bytes[8] = {};
  hn::StoreMaskBits(Floats(), close, bytes);
  unsigned bits = bytes[0] & ~(self - first < 8 ? 1U << (self - first) : 0U);
  for (; bits != 0 && survey.close_count < survey.close_slots.size(); bits &= bits - 1) {
    survey.close_slots[survey.close_count++] = first + std::countr_zero(bits);
  }
}

template <bool kHasSizes>
HWY_INLINE void survey_bodies(const Neighbours& neighbours, const SurveyQuery& query,
                              Survey& survey) {
  const Floats tag;
  const std::uint32_t self = query.slot;
  const glm::vec3 at(neighbours.x[self], neighbours.y[self], neighbours.z[self]);
  const glm::vec2 ahead = query.direction * kLookAheadM;
  const glm::vec2 own = query.direction * query.speed_m_s;
  auto weights = hn::Zero(Integers());
  auto oncoming = weights;
  auto sidestep_x = weights;
  auto sidestep_z = weights;
  bool threatened = false;
  survey.close_count = 0;

  for (const Neighbours::Slots run : neighbours.around(xz(at) + ahead, self)) {
    for (std::uint32_t slot = run.begin; slot < run.end; slot += hn::Lanes(tag)) {
      const Vector dx = hn::LoadU(tag, &neighbours.x[slot]) - all(at.x);
      const Vector dy = hn::LoadU(tag, &neighbours.y[slot]) - all(at.y);
      const Vector dz = hn::LoadU(tag, &neighbours.z[slot]) - all(at.z);
      const Vector ex = dx - all(ahead.x);
      const Vector ez = dz - all(ahead.y);
      const Vector off_centre = ex * ex + ez * ez;
      const auto seen =
          hn::And(hn::And(hn::FirstN(tag, run.end - slot), hn::Abs(dy) < all(kSameFloorM)),
                  off_centre < all(kSightM * kSightM));
      const auto weight =
          fixed(seen, hn::ZeroIfNegative(all(kDensityRadiusM * kDensityRadiusM) - off_centre));
      weights += weight;
      note_close(hn::And(seen, dx * dx + dz * dz < all(kCloseM * kCloseM)), slot, self, survey);

      const Vector other_x = hn::LoadU(tag, &neighbours.intent_x[slot]);
      const Vector other_z = hn::LoadU(tag, &neighbours.intent_z[slot]);
      const auto opposed = other_x * all(ahead.x) + other_z * all(ahead.y) < all(0);
      oncoming += hn::IfThenElseZero(hn::RebindMask(Integers(), opposed), weight);

      // The velocity relative to the other body; then the offset along and across that velocity,
      // times its length.
      const Vector wx = all(own.x) - other_x;
      const Vector wz = all(own.y) - other_z;
      const Vector squared = wx * wx + wz * wz;
      const Vector along = wx * dx + wz * dz;
      const Vector across = wx * dz - wz * dx;
      const auto soon = hn::And(along > all(0), along < squared * all(query.horizon_s));
      Vector pass = all(kPassM);
      if constexpr (kHasSizes) {
        pass +=
            hn::LoadU(tag, &neighbours.extra_radius_m[slot]) + all(neighbours.extra_radius_m[self]);
      }
      const auto threat = hn::And(hn::And(seen, soon), across * across < squared * (pass * pass));
      if (hn::AllFalse(tag, threat)) continue;

      // The sideways speed that opens the gap just in time. It stays the same all the way there.
      threatened = true;
      const Vector inverse = all(1) / hn::Sqrt(hn::Max(squared, all(1e-6F)));
      const Vector miss = across * inverse;
      const Vector shortfall = hn::CopySign(pass, miss + all(kKeepSideM)) - miss;
      // An oncoming agent does half of the sidestep.
      const Vector share = hn::IfThenElse(other_x * dx + other_z * dz < all(0), all(0.5F), all(1));
      const Vector gain = shortfall * share / hn::Max(along * inverse, all(kUrgentM));
      sidestep_x += fixed(threat, wz * gain);
      sidestep_z -= fixed(threat, wx * gain);
    }
  }
  survey.density = total(weights) * (1 / kDensityWeightM4);
  survey.oncoming = total(oncoming) * (1 / kDensityWeightM4);
  survey.sidestep = threatened ? glm::vec2(total(sidestep_x), total(sidestep_z)) : glm::vec2(0);
}

}  // namespace

void survey_lanes(const Neighbours& neighbours, const SurveyQuery& query, Survey& survey) {
  if (neighbours.has_sizes) [[unlikely]] {
    return survey_bodies<true>(neighbours, query, survey);
  }
  survey_bodies<false>(neighbours, query, survey);
}

}  // namespace townsfolk::nav::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace townsfolk::nav {

HWY_EXPORT(survey_lanes);

namespace {

// Adds the bodies that are close only because they are wide, or because the agent is.
void note_close_wide_bodies(const Neighbours& neighbours, std::uint32_t self, Survey& survey) {
  const glm::vec2 at(neighbours.x[self], neighbours.z[self]);
  const float own_m = neighbours.extra_radius_m[self];
  const auto is_close = [&](std::uint32_t slot) {
    const float extra_m = own_m + neighbours.extra_radius_m[slot];
    return extra_m > 0 && slot != self &&
           std::abs(neighbours.y[slot] - neighbours.y[self]) < kSameFloorM &&
           xz_length(glm::vec2(neighbours.x[slot], neighbours.z[slot]) - at) < kCloseM + extra_m;
  };
  const float reach_m = kCloseM + own_m + neighbours.extra_radius_max_m;
  for (const Neighbours::Slots run : neighbours.within(at, reach_m, self)) {
    for (std::uint32_t slot = run.begin; slot < run.end; ++slot) {
      if (survey.close_count == survey.close_slots.size()) return;
      if (!is_close(slot)) continue;
      const auto noted = std::span(survey.close_slots).first(survey.close_count);
      if (std::ranges::count(noted, slot) == 0) survey.close_slots[survey.close_count++] = slot;
    }
  }
}

}  // namespace

void take_survey(const Neighbours& neighbours, const SurveyQuery& query, Survey& survey) {
  HWY_DYNAMIC_DISPATCH(survey_lanes)(neighbours, query, survey);
  if (neighbours.extra_radius_max_m > 0) note_close_wide_bodies(neighbours, query.slot, survey);
}

}  // namespace townsfolk::nav
#endif
