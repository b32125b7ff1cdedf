#pragma once

#include <limits>

#include "base/random.h"

namespace townsfolk::variation {

struct Drop {
  float value = 0;
  // How typical the value is: 1 at the expected value, and less further away.
  float certainty = 1;
};

// A normal cloud: a normal distribution whose own deviation is normally distributed.
struct Cloud {
  float expected = 0;  // Ex in the cloud model: the mean.
  float spread = 0;    // En in the cloud model: the mean deviation.
  float blur = 0;      // He in the cloud model: the deviation of the deviation.
  float least = -std::numeric_limits<float>::infinity();
  float most = std::numeric_limits<float>::infinity();

  Drop draw_unbounded(Random& random) const;
  // Draws again until the drop is within bounds, since clamping would pile drops up on them.
  Drop draw(Random& random) const;
};

// Draws from the standard normal distribution.
float draw_normal(Random& random);

}  // namespace townsfolk::variation
