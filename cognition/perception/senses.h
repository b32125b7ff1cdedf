#pragma once

#include <cmath>
#include <numbers>

namespace townsfolk::perception {

inline constexpr float kRadPerDegree = std::numbers::pi_v<float> / 180;

// Where something is in the perceiver's own frame, in metres.
struct Offset {
  float right = 0;
  float up = 0;
  float ahead = 0;

  float squared_m2() const { return right * right + up * up + ahead * ahead; }
};

// (dx, dy, dz) is other − self, and the facing is a unit vector on the ground. Seen from above
// with x to the right and z down the page, `right` is on the perceiver's right.
inline Offset in_own_frame(float dx, float dy, float dz, float facing_x, float facing_z) {
  return {dz * facing_x - dx * facing_z, dy, dx * facing_x + dz * facing_z};
}

// The field of view: a pyramid with a rounded end. The caller checks for walls.
struct Sight {
  float range_m = 20;
  float left_rad = -60 * kRadPerDegree;
  float right_rad = 60 * kRadPerDegree;
  float lower_rad = -45 * kRadPerDegree;
  float upper_rad = 35 * kRadPerDegree;

  bool sees(Offset d) const {
    if (d.squared_m2() > range_m * range_m) return false;
    // Bounds wider than a right angle make no pyramid, so the elevation is then measured from the
    // ground plane.
    constexpr float kRightAngleRad = 90 * kRadPerDegree;
    const bool wide = left_rad < -kRightAngleRad || right_rad > kRightAngleRad;
    if (!wide && d.ahead < 0) return false;
    const float across_rad = std::atan2(d.right, d.ahead);
    if (across_rad < left_rad || across_rad > right_rad) return false;
    const float rise_rad =
        d.up == 0 ? 0 : std::atan2(d.up, wide ? std::hypot(d.right, d.ahead) : d.ahead);
    return rise_rad >= lower_rad && rise_rad <= upper_rad;
  }
};

// The range of hearing: an ellipsoid, given by its radii.
struct Hearing {
  float sideways_m = 12;
  float ahead_m = 8;
  float up_m = 4;

  // Loudness multiplies the radii, and 0 is silence.
  bool hears(Offset d, float loudness = 1) const {
    const Offset shares{d.right / sideways_m, d.up / up_m, d.ahead / ahead_m};
    return loudness > 0 && shares.squared_m2() <= loudness * loudness;
  }
};

struct Senses {
  Sight sight;
  Hearing hearing;
};

}  // namespace townsfolk::perception
