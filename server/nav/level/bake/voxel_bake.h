#pragma once

#include <absl/status/statusor.h>

#include "server/nav/level/scene.h"

namespace townsfolk::nav {

// What a body can walk on, with the defaults filled in.
struct BakeSettings {
  explicit BakeSettings(const LevelOptions& options)
      : radius_m(options.radius_m),
        slope_degrees(options.scene.slope_degrees.value_or(45)),
        step_m(options.scene.step_m.value_or(0.5F)),
        headroom_m(options.scene.headroom_m.value_or(1.8F)) {}

  float radius_m;
  float slope_degrees;
  float step_m;
  float headroom_m;
};

// Finds the walkable ground with Recast, tile by tile on all cores. The scene is in metres, with y
// up.
absl::StatusOr<Mesh> bake_scene(const Scene& scene, const BakeSettings& settings,
                                const BakeProgress& progress);

}  // namespace townsfolk::nav
