#pragma once

#include <map>
#include <vector>

#include "aoi/interest.h"
#include "server/sim/modules/creatures/wildlife.h"

namespace townsfolk::sim::fauna {

// Who hunts and who is afraid. Predators and players are observers on sentinel lists, and the
// senses are tried only on the pairs that those give. With neither about, it costs nothing.
class Threats {
 public:
  explicit Threats(Wildlife& wildlife);

  // Call once a beat, just after the bodies are sorted.
  void step();

 private:
  static constexpr std::uint32_t kNoObserver = UINT32_MAX;

  struct Alarm {
    float fear = 0;
    glm::vec3 away{};
  };

  std::uint32_t watch(std::uint32_t observer, glm::vec3 position, float range_m);
  void unwatch(std::uint32_t& observer);
  void list_players();
  void list_creatures();
  void follow_views();
  void frighten(const Body& prey, glm::vec3 threat);
  void hunt(const Body& hunter);
  void raise_alarms();

  Wildlife& life_;
  aoi::Interest lists_;
  std::bitset<world::kSpeciesMax> hunted_;
  // By species: the furthest at which it perceives its prey, or they it.
  std::vector<float> hunting_range_m_;
  float player_range_m_ = 0;

  std::vector<std::vector<Slot>> views_;  // By observer, in order.
  std::vector<std::uint32_t> free_observers_;
  std::vector<std::uint32_t> observer_of_;  // By slot.
  std::map<proto::AvatarId, std::uint32_t> players_;
  bool stale_views_ = false;

  std::vector<Alarm> alarms_;  // By slot.
  std::vector<Slot> alarmed_;
};

// Where one that is afraid makes for: plants, if it perceives some, or else away.
glm::vec3 refuge_for(const Wildlife& wildlife, Slot slot);

}  // namespace townsfolk::sim::fauna
