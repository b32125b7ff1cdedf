#pragma once

#include <bitset>
#include <vector>

#include "server/sim/modules/creatures/ecosystem.h"

namespace townsfolk::sim::creatures {

// Finds prey for hunters, and frightens prey. Each hunter and each player looks in a layer of the
// spatial index, and senses are tested only on those that it finds. With neither, it costs nothing.
class Threats {
 public:
  explicit Threats(Ecosystem& ecosystem);

  // Call once a beat, just after the bodies are sorted.
  void step();

 private:
  struct Alarm {
    float fear = 0;
    glm::vec3 away{};
  };

  void list_players();
  void list_prey();
  void frighten(const Body& prey, glm::vec3 threat);
  void hunt(const Body& hunter);
  void raise_alarms();

  Ecosystem& ecosystem_;
  std::bitset<world::kSpeciesMax> hunted_;
  // By species: the greatest distance at which it perceives its prey, or its prey perceives it.
  std::vector<float> hunting_range_m_;
  float player_range_m_ = 0;

  // The creatures that something may frighten in this step.
  Layer& prey_;
  // The positions of the players who are near a habitat.
  std::vector<glm::vec3> players_;
  SlotVector<Alarm> alarms_;
  std::vector<Slot> alarmed_;
};

// Where a frightened creature flees to: plants if it perceives some, or else away from the threat.
glm::vec3 refuge_for(const Ecosystem& ecosystem, Slot slot);

}  // namespace townsfolk::sim::creatures
