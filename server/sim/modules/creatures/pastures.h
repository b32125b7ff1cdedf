#pragma once

#include <algorithm>
#include <vector>

#include "base/state_stream.h"
#include "server/world/life/life_rules.h"

namespace townsfolk::sim::fauna {

// Every way in which matter comes, goes, or passes between food and bodies, in kilograms.
struct Ledger {
  double first_food = 0;
  double first_bodies = 0;
  double regrown = 0;
  double added = 0;
  double removed = 0;
  double grazed = 0;
  double burnt = 0;
  double returned = 0;
  double emigrated = 0;

  void serialize(StateStream& stream);
};

// The food on each tile of each habitat. Every change of it is entered in the ledger.
class Pastures {
 public:
  Pastures(const world::LifeRules& rules, Ledger& ledger);

  // After a reload, a habitat that has kept its name is as full as it was.
  void inherit(const Pastures& previous);

  static int tile_of(const world::Habitat& habitat, glm::vec3 point) {
    const glm::ivec2 tile = habitat.tile_at(point);
    return tile.x + tile.y * habitat.tiles.x;
  }
  // From 0 to 1. What is added or returned may heap a tile past its capacity.
  float fullness(world::HabitatId habitat, int tile) const {
    const Pasture& pasture = pastures_[habitat];
    return static_cast<float>(std::min(pasture.tiles_kg[tile] * pasture.fullness_per_kg, 1.0));
  }
  double food_kg(world::HabitatId habitat) const;
  double total_kg() const;

  void regrow(double seconds);
  void change(world::HabitatId habitat, const world::FoodChange& change);
  // Gives what there was of it.
  double graze(world::HabitatId habitat, int tile, double wanted_kg);
  // A body, or what is left of one, turns into food.
  void give_back(world::HabitatId habitat, glm::vec3 point, double kg);

  void serialize(StateStream& stream);

 private:
  struct Pasture {
    std::vector<double> tiles_kg;
    double fullness_per_kg = 0;
  };

  void fill(world::HabitatId habitat, double share);

  const world::LifeRules& rules_;
  Ledger& ledger_;
  std::vector<Pasture> pastures_;
};

}  // namespace townsfolk::sim::fauna
