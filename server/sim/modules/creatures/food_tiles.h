#pragma once

#include <algorithm>
#include <vector>

#include "cognition/schedule/calendar.h"
#include "server/sim/snapshot/sections.h"
#include "server/world/rules/life_rules.h"

namespace townsfolk::saved {
class Habitats;
}

namespace townsfolk::sim::creatures {

// Every way in which matter comes, goes, or passes between food and bodies, in kilograms.
struct MassBalance {
  double first_food = 0;
  double first_bodies = 0;
  double regrown = 0;
  double added = 0;
  double removed = 0;
  double grazed = 0;
  double burnt = 0;
  double returned = 0;
  double emigrated = 0;

  // The totals came from a save, so the start of the town leaves `first_food` and `first_bodies`.
  bool loaded = false;
};

// The food on each tile of each habitat. Every change of it is counted in the MassBalance.
class FoodTiles {
 public:
  FoodTiles(const world::LifeRules& rules, MassBalance& balance);

  static int tile_of(const world::Habitat& habitat, glm::vec3 point) {
    const glm::ivec2 tile = habitat.tile_at(point);
    return tile.x + tile.y * habitat.tiles.x;
  }
  // Gives 0 to 1, although added food and remains can put a tile over its capacity.
  float fullness(world::HabitatId habitat, int tile) const {
    const HabitatFood& habitat_food = habitats_[habitat];
    return static_cast<float>(
        std::min(habitat_food.tiles_kg[tile] * habitat_food.fullness_per_kg, 1.0));
  }
  double food_kg(world::HabitatId habitat) const;
  double total_kg() const;

  void regrow(double seconds);
  void change(world::HabitatId habitat, const world::FoodChange& change);
  // Gives the amount that was taken, which is less where the tile has less.
  double graze(world::HabitatId habitat, int tile, double wanted_kg);
  // A body, or what is left of one, turns into food.
  void add_remains(world::HabitatId habitat, glm::vec3 point, double kg);

  void save(saved::Habitats& out, SnapshotWriter& writer) const;
  // A habitat that has kept its name is as full as it was, unless its `start` has changed.
  void load(const saved::Habitats& in, const SnapshotReader& reader);

  // The world file's timed changes have been made up to this time. It is set when the town starts.
  std::optional<schedule::Moment> changed_until;

 private:
  struct HabitatFood {
    std::vector<double> tiles_kg;
    double fullness_per_kg = 0;
  };

  void fill(world::HabitatId habitat, double share);

  const world::LifeRules& rules_;
  MassBalance& balance_;
  std::vector<HabitatFood> habitats_;
};

}  // namespace townsfolk::sim::creatures
