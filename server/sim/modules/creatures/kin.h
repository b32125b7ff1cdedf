#pragma once

#include <algorithm>
#include <vector>

#include "server/sim/modules/creatures/creature.h"

namespace townsfolk::sim::fauna {

// Where each creature was at most a second ago, in squares as wide as its senses reach. It is how
// one finds a school to join, or a mate.
class Kin {
 public:
  struct Sighting {
    glm::vec3 position;
    Acquaintance who;

    void serialize(StateStream& stream) { stream.fields(position, who); }
  };
  enum class Among : std::uint8_t { kAll, kCourtingMales, kCourtingFemales };

  explicit Kin(const world::LifeRules& rules) : rules_(rules) {}

  void survey(const Bodies& bodies, proto::Tick now);

  // Visits those of the species within its reach of the point, and no more than about `most` of
  // each row of three squares. `turn` picks which.
  template <typename Visit>
  void for_each_near(world::SpeciesId species, Among among, glm::vec3 point, std::uint32_t most,
                     std::uint32_t turn, const Visit& visit) const {
    if (sightings_.empty()) return;
    const float reach_m = rules_.species[species].reach_m;
    const glm::ivec2 square = square_of(species, point);
    for (int row = -1; row <= 1; ++row) {
      const std::uint32_t bucket = bucket_of(species, among, square + glm::ivec2(-1, row));
      const std::uint32_t end = first_[std::min(bucket + 3, mask_ + 1)];
      const std::uint32_t stride = (end - first_[bucket]) / most + 1;
      for (std::uint32_t i = first_[bucket] + turn % stride; i < end; i += stride) {
        const glm::vec3 gap = sightings_[i].position - point;
        if (glm::dot(gap, gap) <= reach_m * reach_m &&
            keys_[i] == key_of(species, among, square.y + row)) {
          visit(sightings_[i]);
        }
      }
    }
  }

  void serialize(StateStream& stream, std::size_t slots);

 private:
  static std::uint32_t key_of(world::SpeciesId species, Among among, int row) {
    return (static_cast<std::uint32_t>(row) * 4 + static_cast<int>(among)) * world::kSpeciesMax +
           species;
  }
  glm::ivec2 square_of(world::SpeciesId species, glm::vec3 point) const;
  std::uint32_t bucket_of(world::SpeciesId species, Among among, glm::ivec2 square) const {
    return bucket_of(key_of(species, among, square.y), square.x);
  }
  std::uint32_t bucket_of(std::uint32_t key, int column) const {
    return (static_cast<std::uint32_t>(scramble(key)) + column) & mask_;
  }

  const world::LifeRules& rules_;
  std::uint32_t mask_ = 0;
  std::vector<std::uint32_t> first_;  // By bucket.
  std::vector<Sighting> sightings_;
  // Of each sighting, since rows share buckets.
  std::vector<std::uint32_t> keys_;
};

}  // namespace townsfolk::sim::fauna
