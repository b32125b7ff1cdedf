#pragma once

#include "server/nav/level/formats/flat/outline.h"
#include "server/nav/level/formats/ldtk/project.h"

namespace townsfolk::nav::ldtk {

// Where one layer of one level lies.
struct LayerFrame {
  glm::dvec2 corner_m;
  double metres_per_px;
  double cell_px;

  glm::dvec2 ground_of(glm::dvec2 point_px) const { return corner_m + point_px * metres_per_px; }
};

struct Entity {
  LevelObject place;
  // Its box, in metres.
  glm::dvec2 low;
  glm::dvec2 high;
  // Whether a field or a tag such as `collides` says that it blocks.
  bool is_solid = false;
};

absl::StatusOr<Entity> read_entity(const Json& instance, const LayerFrame& frame);

}  // namespace townsfolk::nav::ldtk
