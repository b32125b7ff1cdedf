#include "server/sim/modules/creatures/pastures.h"

#include <cmath>
#include <numeric>

#include "server/sim/modules/creatures/soundness.h"

namespace townsfolk::sim::fauna {
namespace {

// The share of its capacity from which a bare tile grows again, as roots and spores let it.
constexpr double kSeedShare = 0.1;
// Where nothing grows, a crumb fills a tile.
constexpr double kCrumbKg = 1e-9;

}  // namespace

void Ledger::serialize(StateStream& stream) {
  for (double* kg : {&first_food, &first_bodies, &regrown, &added, &removed, &grazed, &burnt,
                     &returned, &emigrated}) {
    stream.fields(*kg);
    stream.require(is_sound_amount(*kg), "the ledger of food");
  }
}

Pastures::Pastures(const world::LifeRules& rules, Ledger& ledger) : rules_(rules), ledger_(ledger) {
  for (const world::Habitat& habitat : rules.habitats) {
    pastures_.push_back({std::vector<double>(habitat.tile_points.size()),
                         1 / std::max(habitat.tile_capacity_kg(), kCrumbKg)});
    fill(pastures_.size() - 1, habitat.food.first_share);
  }
}

void Pastures::fill(world::HabitatId habitat, double share) {
  const world::Habitat& rule = rules_.habitats[habitat];
  for (const int tile : rule.fertile_tiles) {
    pastures_[habitat].tiles_kg[tile] = share * rule.tile_capacity_kg();
  }
}

void Pastures::inherit(const Pastures& previous) {
  for (std::size_t id = 0; id < pastures_.size(); ++id) {
    const world::Habitat& habitat = rules_.habitats[id];
    const auto former = world::index_named(previous.rules_.habitats, habitat.name);
    if (!former) continue;
    const world::Habitat& old = previous.rules_.habitats[*former];
    if (old.food.first_share != habitat.food.first_share) continue;
    if (old.tiles == habitat.tiles && old.fertile_tiles == habitat.fertile_tiles &&
        old.food.capacity_kg == habitat.food.capacity_kg) {
      pastures_[id].tiles_kg = previous.pastures_[*former].tiles_kg;
    } else if (old.food.capacity_kg > 0) {
      fill(id, std::min(previous.food_kg(*former) / old.food.capacity_kg, 1.0));
    }
  }
}

double Pastures::food_kg(world::HabitatId habitat) const {
  const std::vector<double>& tiles_kg = pastures_[habitat].tiles_kg;
  return std::accumulate(tiles_kg.begin(), tiles_kg.end(), 0.0);
}

double Pastures::total_kg() const {
  double kg = 0;
  for (std::size_t habitat = 0; habitat < pastures_.size(); ++habitat) kg += food_kg(habitat);
  return kg;
}

// The logistic curve in closed form, so that no length of day can make a step overshoot.
void Pastures::regrow(double seconds) {
  for (std::size_t id = 0; id < pastures_.size(); ++id) {
    const world::Habitat& habitat = rules_.habitats[id];
    const double capacity_kg = habitat.tile_capacity_kg();
    const double seed_kg = kSeedShare * capacity_kg;
    const double decay = std::exp(-(1 + kSeedShare) * seconds / habitat.food.regrowth_s);
    double regrown_kg = 0;
    for (const int tile : habitat.fertile_tiles) {
      double& kg = pastures_[id].tiles_kg[tile];
      if (kg >= capacity_kg) continue;
      const double room_kg = capacity_kg - kg;
      const double gain_kg =
          room_kg * (kg + seed_kg) * (1 - decay) / (kg + seed_kg + room_kg * decay);
      kg += gain_kg;
      regrown_kg += gain_kg;
    }
    ledger_.regrown += regrown_kg;
  }
}

void Pastures::change(world::HabitatId habitat, const world::FoodChange& change) {
  const std::vector<std::uint16_t>& tiles = rules_.habitats[habitat].fertile_tiles;
  std::vector<double>& tiles_kg = pastures_[habitat].tiles_kg;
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
  (gain_kg > 0 ? ledger_.added : ledger_.removed) += std::abs(gain_kg);
}

double Pastures::graze(world::HabitatId habitat, int tile, double wanted_kg) {
  double& kg = pastures_[habitat].tiles_kg[tile];
  const double taken_kg = std::min(kg, wanted_kg);
  kg -= taken_kg;
  ledger_.grazed += taken_kg;
  return taken_kg;
}

void Pastures::give_back(world::HabitatId habitat, glm::vec3 point, double kg) {
  const world::Habitat& rule = rules_.habitats[habitat];
  int tile = tile_of(rule, point);
  if (!rule.tile_points[tile]) {
    tile = *std::lower_bound(rule.fertile_tiles.begin(), rule.fertile_tiles.end() - 1, tile);
  }
  pastures_[habitat].tiles_kg[tile] += kg;
  ledger_.returned += kg;
}

void Pastures::serialize(StateStream& stream) {
  for (std::size_t id = 0; id < pastures_.size(); ++id) {
    std::vector<double>& tiles_kg = pastures_[id].tiles_kg;
    stream.raw_bytes(std::as_writable_bytes(std::span(tiles_kg)));
    if (!stream.reading()) continue;
    for (std::size_t tile = 0; tile < tiles_kg.size(); ++tile) {
      const bool fertile = rules_.habitats[id].tile_points[tile].has_value();
      if (!fertile && stream.drift().ground) tiles_kg[tile] = 0;
      stream.require(fertile ? is_sound_amount(tiles_kg[tile]) : tiles_kg[tile] == 0,
                     "a tile's food");
    }
  }
}

}  // namespace townsfolk::sim::fauna
