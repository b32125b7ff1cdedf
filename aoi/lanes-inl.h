// Helpers for the files that Highway compiles once for each vector width.
#if defined(TOWNSFOLK_AOI_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TOWNSFOLK_AOI_LANES_INL_H
#undef TOWNSFOLK_AOI_LANES_INL_H
#else
#define TOWNSFOLK_AOI_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <cstdint>

#include "aoi/lists.h"

HWY_BEFORE_NAMESPACE();
namespace townsfolk::aoi::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Ints = hn::CappedTag<std::int32_t, kMaxLanes>;
using IntVector = hn::Vec<Ints>;

// Returns the mask as an integer, in which bit i is lane i.
HWY_INLINE std::uint32_t lane_bits(hn::Mask<Ints> mask) {
  std::uint8_t bytes[8] = {};
  hn::StoreMaskBits(Ints(), mask, bytes);
  return bytes[0] | (bytes[1] << 8);
}

}  // namespace townsfolk::aoi::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
