#pragma once

#include <absl/status/status.h>

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <string_view>

#include "base/slot.h"

namespace townsfolk::sim {

// Carries out what the game asks of a single body. Each kind of entity has its own implementation,
// which Entities::control() gives. Every slot must be that of a living entity of that kind.
class BodyControl {
 public:
  struct State {
    // The name of an NPC's place, or of a creature's habitat.
    std::string_view place;
    bool held = false;
    bool moving = false;
    // It could not reach the last point that it was sent to.
    bool stranded = false;
    bool absent = false;
  };

  virtual ~BodyControl() = default;

  virtual State state(Slot entity) const = 0;
  // Takes the entity out of the town.
  virtual void remove(Slot entity) = 0;
  // Makes its tree look at its attributes again in this tick.
  virtual void wake_tree(Slot entity) = 0;

  // Stops the body and its tree. The functions after this one need a held entity.
  virtual void hold(Slot entity) = 0;
  virtual void release(Slot entity) = 0;
  virtual void stop(Slot entity) = 0;
  // `pace` multiplies its usual speed. A call that fails changes nothing.
  virtual absl::Status move(Slot entity, glm::vec3 to, float pace) = 0;
  // A call that fails changes nothing.
  virtual absl::Status teleport(Slot entity, glm::vec3 to) = 0;
  // Turns the body towards a point (x, z).
  virtual void face(Slot entity, glm::vec2 point) = 0;
};

}  // namespace townsfolk::sim
