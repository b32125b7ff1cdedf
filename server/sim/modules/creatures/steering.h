#pragma once

#include "server/sim/entity/chunks.h"
#include "server/sim/modules/creatures/wildlife.h"

namespace townsfolk::sim::fauna {

// Moves the bodies: schooling, seeking and flight, inside their habitats.
class Steering {
 public:
  explicit Steering(Wildlife& wildlife) : life_(wildlife) {}

  // Gives those who have reached their aim, or lost it, in the order of their bodies.
  std::span<const Slot> step();
  // The anchors that the last step renewed.
  void publish(std::vector<proto::AnchorChange>& anchors) const;

 private:
  // A cache line each, since neighbours grow on different threads.
  struct alignas(64) Results {
    std::vector<proto::AnchorChange> anchors;
    std::vector<Slot> ended;
  };

  void steer(std::uint32_t index, Results& results) const;
  void renew_stale_anchor(Body& body, Results& results) const;
  glm::vec3 school(Body& body, std::uint32_t index) const;
  glm::vec3 seek(const Body& body, std::uint32_t index) const;
  bool has_ended(Body& body) const;
  glm::vec3 confine(Body& body, glm::vec3 end) const;
  glm::vec3 keep_to_link(Body& body, glm::vec3 end) const;

  Wildlife& life_;
  std::vector<Results> chunks_;
  std::vector<Slot> ended_;
};

}  // namespace townsfolk::sim::fauna
