#pragma once

#include <limits>

#include "base/random.h"

namespace townsfolk::variation {

struct Drop {
  float value = 0;
  // How typical it is: 1 at the expected value, and falling away from it.
  float certainty = 1;
};

// A normal cloud: a normal distribution whose own deviation is normally distributed.
struct Cloud {
  float expected = 0;  // Ex
  float spread = 0;    // En
  float blur = 0;      // He
  float least = -std::numeric_limits<float>::infinity();
  float most = std::numeric_limits<float>::infinity();

  Drop draw_unbounded(Random& random) const;
  // Draws again until the drop is within bounds, since clamping would pile drops up on them.
  Drop draw(Random& random) const;
};

// With mean 0 and deviation 1.
float draw_normal(Random& random);

}  // namespace townsfolk::variation
