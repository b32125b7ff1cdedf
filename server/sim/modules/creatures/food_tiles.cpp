#include "server/sim/modules/creatures/food_tiles.h"

#include <cmath>
#include <numeric>

#include "server/sim/modules/creatures/bodies.h"
#include "server/sim/modules/creatures/creatures.pb.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/snapshot/writer.h"

namespace townsfolk::sim::creatures {
namespace {

// A bare tile regrows as if it held this share of its capacity.
constexpr double kSeedShare = 0.1;
// A tile with no capacity counts as full with this much food.
constexpr double kLeastCapacityKg = 1e-9;

}  // namespace

FoodTiles::FoodTiles(const world::LifeRules& rules, MassBalance& balance)
    : rules_(rules), balance_(balance) {
  for (const world::Habitat& habitat : rules.habitats) {
    habitats_.push_back({std::vector<double>(habitat.tile_points.size()),
                         1 / std::max(habitat.tile_capacity_kg(), kLeastCapacityKg)});
    fill(habitats_.size() - 1, habitat.food.first_share);
  }
}

void FoodTiles::fill(world::HabitatId habitat, double share) {
  const world::Habitat& rule = rules_.habitats[habitat];
  for (const int tile : rule.fertile_tiles) {
    habitats_[habitat].tiles_kg[tile] = share * rule.tile_capacity_kg();
  }
}

double FoodTiles::food_kg(world::HabitatId habitat) const {
  const std::vector<double>& tiles_kg = habitats_[habitat].tiles_kg;
  return std::accumulate(tiles_kg.begin(), tiles_kg.end(), 0.0);
}

double FoodTiles::total_kg() const {
  double kg = 0;
  for (std::size_t habitat = 0; habitat < habitats_.size(); ++habitat) kg += food_kg(habitat);
  return kg;
}

// This is the logistic curve in closed form, so no step overshoots, however short the day is.
void FoodTiles::regrow(double seconds) {
  for (std::size_t id = 0; id < habitats_.size(); ++id) {
    const world::Habitat& habitat = rules_.habitats[id];
    const double capacity_kg = habitat.tile_capacity_kg();
    const double seed_kg = kSeedShare * capacity_kg;
    const double decay = std::exp(-(1 + kSeedShare) * seconds / habitat.food.regrowth_s);
    double regrown_kg = 0;
    for (const int tile : habitat.fertile_tiles) {
      double& kg = habitats_[id].tiles_kg[tile];
      if (kg >= capacity_kg) continue;
      const double room_kg = capacity_kg - kg;
      const double gain_kg =
          room_kg * (kg + seed_kg) * (1 - decay) / (kg + seed_kg + room_kg * decay);
      kg += gain_kg;
      regrown_kg += gain_kg;
    }
    balance_.regrown += regrown_kg;
  }
}

void FoodTiles::change(world::HabitatId habitat, const world::FoodChange& change) {
  const std::vector<std::uint16_t>& tiles = rules_.habitats[habitat].fertile_tiles;
  std::vector<double>& tiles_kg = habitats_[habitat].tiles_kg;
  const double before_kg = food_kg(habitat);
  if (change.set_share) {
    fill(habitat, *change.set_share);
  } else if (change.add_kg >= 0) {
    for (const int tile : tiles)
      tiles_kg[tile] += change.add_kg / static_cast<double>(tiles.size());
  } else if (before_kg > 0) {
    for (const int tile : tiles) tiles_kg[tile] *= std::max(0.0, 1 + change.add_kg / before_kg);
  }
  const double gain_kg = food_kg(habitat) - before_kg;
  (gain_kg > 0 ? balance_.added : balance_.removed) += std::abs(gain_kg);
}

double FoodTiles::graze(world::HabitatId habitat, int tile, double wanted_kg) {
  double& kg = habitats_[habitat].tiles_kg[tile];
  const double taken_kg = std::min(kg, wanted_kg);
  kg -= taken_kg;
  balance_.grazed += taken_kg;
  return taken_kg;
}

void FoodTiles::add_remains(world::HabitatId habitat, glm::vec3 point, double kg) {
  const world::Habitat& rule = rules_.habitats[habitat];
  int tile = tile_of(rule, point);
  if (!rule.tile_points[tile]) {
    tile = *std::lower_bound(rule.fertile_tiles.begin(), rule.fertile_tiles.end() - 1, tile);
  }
  habitats_[habitat].tiles_kg[tile] += kg;
  balance_.returned += kg;
}

void FoodTiles::save(saved::Habitats& out, SnapshotWriter& writer) const {
  for (std::size_t id = 0; id < habitats_.size(); ++id) {
    const world::Habitat& habitat = rules_.habitats[id];
    saved::Habitats::Food& food = *out.add_food();
    food.set_habitat(writer.name(habitat.name));
    food.mutable_tiles_kg()->Add(habitats_[id].tiles_kg.begin(), habitats_[id].tiles_kg.end());
    food.set_tile_columns(habitat.tiles.x);
    food.set_fertile_tile_count(habitat.fertile_tiles.size());
    food.set_capacity_kg(habitat.food.capacity_kg);
    food.set_first_share(habitat.food.first_share);
  }
  out.set_food_changed_until_ms(changed_until.value_or(schedule::Moment{}).ms);
  saved::Habitats::MassBalance& totals = *out.mutable_balance();
  totals.set_first_food(balance_.first_food);
  totals.set_first_bodies(balance_.first_bodies);
  totals.set_regrown(balance_.regrown);
  totals.set_added(balance_.added);
  totals.set_removed(balance_.removed);
  totals.set_grazed(balance_.grazed);
  totals.set_burnt(balance_.burnt);
  totals.set_returned(balance_.returned);
  totals.set_emigrated(balance_.emigrated);
}

void FoodTiles::load(const saved::Habitats& in, const SnapshotReader& reader) {
  const auto mass = [&](double kg) { return reader.within(kg, 0, kMassMaxKg, "a mass of food"); };
  for (const saved::Habitats::Food& food : in.food()) {
    const std::optional<std::uint32_t> id = reader.find_in(rules_.habitats, food.habitat());
    if (!id || rules_.habitats[*id].food.first_share != food.first_share()) continue;
    const world::Habitat& habitat = rules_.habitats[*id];
    bool same_tiles = food.tiles_kg_size() == std::ssize(habitat.tile_points) &&
                      std::cmp_equal(food.tile_columns(), habitat.tiles.x) &&
                      food.fertile_tile_count() == habitat.fertile_tiles.size() &&
                      food.capacity_kg() == habitat.food.capacity_kg;
    double total_kg = 0;
    for (int tile = 0; tile < food.tiles_kg_size(); ++tile) {
      total_kg += mass(food.tiles_kg(tile));
      same_tiles = same_tiles && (habitat.tile_points[tile] || food.tiles_kg(tile) == 0);
    }
    if (same_tiles) {
      habitats_[*id].tiles_kg.assign(food.tiles_kg().begin(), food.tiles_kg().end());
    } else if (mass(food.capacity_kg()) > 0) {
      fill(*id, std::min(total_kg / food.capacity_kg(), 1.0));
    }
  }
  changed_until = {reader.tick(in.food_changed_until_ms())};
  if (reader.previous_world != nullptr) return;
  const saved::Habitats::MassBalance& totals = in.balance();
  balance_ = {mass(totals.first_food()), mass(totals.first_bodies()),
              mass(totals.regrown()),    mass(totals.added()),
              mass(totals.removed()),    mass(totals.grazed()),
              mass(totals.burnt()),      mass(totals.returned()),
              mass(totals.emigrated()),  true};
}

}  // namespace townsfolk::sim::creatures
