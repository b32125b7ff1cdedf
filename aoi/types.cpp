#include "aoi/types.h"

#include <cmath>

#include "absl/strings/str_cat.h"

namespace townsfolk::aoi {
namespace {

absl::Status check_extent(const char* axis, float min, float max) {
  const bool near_zero = std::abs(min) <= kMaxCoordinateM && std::abs(max) <= kMaxCoordinateM;
  if (!near_zero) {
    return absl::InvalidArgumentError(absl::StrCat("the bounds run from ", min, " to ", max,
                                                   " m along ", axis, ": keep them within ",
                                                   static_cast<int>(kMaxCoordinateM), " m of 0"));
  }
  if (min > max || max - min > kMaxExtentM) {
    return absl::InvalidArgumentError(absl::StrCat("the bounds run from ", min, " to ", max,
                                                   " m along ", axis, ": put the maximum 0 to ",
                                                   kMaxExtentM, " m above the minimum"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status check(const Bounds& bounds) {
  absl::Status status = check_extent("x", bounds.min_x, bounds.max_x);
  status.Update(check_extent("z", bounds.min_z, bounds.max_z));
  return status;
}

std::string_view describe(Refusal refusal) {
  switch (refusal) {
    case Refusal::kNone:
      break;
    case Refusal::kNotFinite:
      return "the position is NaN or infinite: give a finite one";
    case Refusal::kOutOfBounds:
      return "the position is outside the world: give one within its bounds";
    case Refusal::kBadRange:
      return "the range is not a number from 0 to 4096 m: give one that is";
    case Refusal::kBadIndex:
      return "the index is too large: keep entities below 2^26 and observers below 2^24";
    case Refusal::kUnequalSpans:
      return "the spans differ in length: give each index one value in each";
  }
  return "accepted";
}

}  // namespace townsfolk::aoi
