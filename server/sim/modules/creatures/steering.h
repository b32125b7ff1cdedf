#pragma once

#include "server/sim/entity/chunks.h"
#include "server/sim/modules/creatures/ecosystem.h"

namespace townsfolk::sim::creatures {

// Moves the bodies: schooling, seeking and flight, inside their habitats.
class Steering {
 public:
  explicit Steering(Ecosystem& ecosystem) : ecosystem_(ecosystem) {}

  // Gives the creatures that have reached their aim or lost it, in the order of their bodies.
  std::span<const Slot> step();

 private:
  // Each has its own cache line, since different threads fill them.
  struct alignas(64) Results {
    std::vector<proto::AnchorChange> anchors;
    std::vector<Slot> ended;
  };

  void steer(std::uint32_t index, Results& results) const;
  void choose_velocity(Body& body, std::uint32_t index) const;
  glm::vec3 school(Body& body, std::uint32_t index) const;
  glm::vec3 seek(const Body& body, std::uint32_t index) const;
  bool has_ended(Body& body) const;
  glm::vec3 confine(Body& body, glm::vec3 end) const;
  glm::vec3 keep_to_link(Body& body, glm::vec3 end) const;

  Ecosystem& ecosystem_;
  std::vector<Results> chunks_;
  std::vector<Slot> ended_;
};

}  // namespace townsfolk::sim::creatures
