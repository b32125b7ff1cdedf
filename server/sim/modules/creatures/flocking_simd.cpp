#include "server/sim/modules/creatures/flocking.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "server/sim/modules/creatures/flocking_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace townsfolk::sim::creatures::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Lanes = hn::CappedTag<float, 8>;
using Sums = hn::RebindToSigned<Lanes>;

constexpr float kSumScale = 4096;

HWY_INLINE hn::Vec<Lanes> each(float value) { return hn::Set(Lanes(), value); }
HWY_INLINE hn::Vec<Sums> whole(hn::Vec<Lanes> value) { return hn::ConvertTo(Sums(), value); }
HWY_INLINE float sum_of(hn::Vec<Sums> sums) {
  return static_cast<float>(hn::GetLane(hn::SumOfLanes(Sums(), sums)));
}

}  // namespace

Flocking sum_flocking_lanes(const Bodies& bodies, std::uint32_t index, float spacing_m,
                            float pull_m_s) {
  const Lanes tag;
  const Bodies::Motions& seen = bodies.motions();
  const auto per_m = each(1 / spacing_m);
  const auto pull = each(pull_m_s);
  auto weights = hn::Zero(Sums());
  auto push_x = weights;
  auto push_y = weights;
  auto push_z = weights;
  auto follow_x = weights;
  auto follow_y = weights;
  auto follow_z = weights;

  for (const Bodies::Run run : bodies.around(bodies.all()[index].species, index)) {
    for (std::uint32_t i = run.begin; i < run.end; i += hn::Lanes(tag)) {
      // The distances are in spacings.
      const auto dx = (hn::LoadU(tag, &seen.x[i]) - each(seen.x[index])) * per_m;
      const auto dy = (hn::LoadU(tag, &seen.y[i]) - each(seen.y[index])) * per_m;
      const auto dz = (hn::LoadU(tag, &seen.z[i]) - each(seen.z[index])) * per_m;
      const auto squared = dx * dx + dy * dy + dz * dz;
      const auto scale = hn::IfThenElseZero(hn::FirstN(tag, run.end - i), each(kSumScale));
      const auto weight = hn::ZeroIfNegative(
          scale - squared * each(kSumScale / (kFlockingSpacings * kFlockingSpacings)));
      const auto press = hn::ZeroIfNegative(scale / hn::Max(squared, each(0.02F)) - scale);
      weights += whole(weight);
      push_x -= whole(press * dx);
      push_y -= whole(press * dy);
      push_z -= whole(press * dz);
      follow_x += whole(weight * (hn::LoadU(tag, &seen.velocity_x[i]) + pull * dx));
      follow_y += whole(weight * (hn::LoadU(tag, &seen.velocity_y[i]) + pull * dy));
      follow_z += whole(weight * (hn::LoadU(tag, &seen.velocity_z[i]) + pull * dz));
    }
  }
  const float weight = std::max(sum_of(weights), kSumScale);
  return {glm::vec3(sum_of(push_x), sum_of(push_y), sum_of(push_z)) * (1 / kSumScale),
          glm::vec3(sum_of(follow_x), sum_of(follow_y), sum_of(follow_z)) * (1 / weight),
          weight * (1 / kSumScale)};
}

}  // namespace townsfolk::sim::creatures::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace townsfolk::sim::creatures {

HWY_EXPORT(sum_flocking_lanes);

Flocking sum_flocking(const Bodies& bodies, std::uint32_t index, float spacing_m, float pull_m_s) {
  return HWY_DYNAMIC_DISPATCH(sum_flocking_lanes)(bodies, index, spacing_m, pull_m_s);
}

}  // namespace townsfolk::sim::creatures
#endif
