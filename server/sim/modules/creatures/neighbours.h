#pragma once

#include <array>
#include <vector>

#include "server/sim/modules/creatures/bodies.h"
#include "server/sim/spatial/spatial_index.h"

namespace townsfolk::sim::creatures {

// The layers of the spatial index in which a creature finds a school to join, or a mate. They are
// at most a second old. Each species has its own, with cells as wide as its senses reach.
class Neighbours {
 public:
  enum class Among : std::uint8_t { kAll, kCourtingMales, kCourtingFemales };

  Neighbours(const world::LifeRules& rules, SpatialIndex& spatial);

  void rebuild(const Bodies& bodies, proto::Tick now);

  // Visits the creatures of the species that are within its reach of the point. It visits no more
  // than about `most` in each row of three cells, and `turn` picks which.
  template <typename Visit>
  void for_each_near(world::SpeciesId species, Among among, glm::vec3 point, std::uint32_t most,
                     std::uint32_t turn, const Visit& visit) const {
    layer(species, among).sample_within(point, rules_.species[species].reach_m, most, turn, visit);
  }

 private:
  Layer& layer(world::SpeciesId species, Among among) const {
    return *layers_[species][static_cast<std::size_t>(among)];
  }

  const world::LifeRules& rules_;
  // By species, and then by Among.
  std::vector<std::array<Layer*, 3>> layers_;
};

}  // namespace townsfolk::sim::creatures
