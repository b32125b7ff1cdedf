#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <optional>

#include "server/world/rules/world.h"

namespace townsfolk::sim {

// What one NPC is doing, in a form that is cheap enough to read for many NPCs in every tick.
struct NpcState {
  proto::NameId role = 0;
  // Its `present` is false, and it has gone in at its door.
  bool has_left_town = false;
  // The place that it is at, is on its way to, or waits for room at.
  world::PlaceId place = world::kNoPlace;
  bool is_at_place = false;
  bool indoors = false;
  // The template that it runs.
  std::optional<behaviour::TreeId> activity;
  // It has paused the template of its row for a scene or a visit.
  bool is_within_row = false;
  // The template of its row, which it may not have reached.
  behaviour::TreeId row_activity = 0;
  // Game seconds since its row's `arrive_by`, if it has yet to arrive and no override has it.
  std::int32_t late_s = 0;
};

struct NpcPose {
  glm::vec3 position{};
  // A unit vector (x, z).
  glm::vec2 facing{1, 0};
};

}  // namespace townsfolk::sim
