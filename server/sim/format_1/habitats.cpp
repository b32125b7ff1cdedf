#include "server/sim/format_1/habitats.h"

#include "server/world/rules/life_rules.h"

namespace townsfolk::sim::format_1 {
namespace {

void read_mass_balance(Decoder& in, saved::Habitats::MassBalance& out) {
  out.set_first_food(in.read<double>());
  out.set_first_bodies(in.read<double>());
  out.set_regrown(in.read<double>());
  out.set_added(in.read<double>());
  out.set_removed(in.read<double>());
  out.set_grazed(in.read<double>());
  out.set_burnt(in.read<double>());
  out.set_returned(in.read<double>());
  out.set_emigrated(in.read<double>());
}

void read_food(Decoder& in, const world::Habitat& habitat, saved::Habitats::Food& out) {
  out.set_habitat(in.writer.name(habitat.name));
  for (const auto& point : habitat.tile_points) {
    const auto kg = in.read<double>();
    // On another mesh, a tile may have lost its ground.
    out.add_tiles_kg(point ? kg : 0);
  }
  out.set_tile_columns(habitat.tiles.x);
  out.set_fertile_tile_count(habitat.fertile_tiles.size());
  out.set_capacity_kg(habitat.food.capacity_kg);
  out.set_first_share(habitat.food.first_share);
}

saved::CreatureGoal read_creature_goal(Decoder& in, const world::Species& species) {
  saved::CreatureGoal out;
  out.set_species(in.writer.name(species.name));
  out.set_habitat(read_habitat_name(in));
  out.set_spawn(in.flag());
  if (in.flag()) SnapshotWriter::write(in.vec3(), *out.mutable_spot());
  out.set_by_ms(in.read<std::int64_t>());
  out.set_until_ms(in.read<std::int64_t>());
  in.skip<std::int64_t>();  // When they set out, which follows from the rest.
  return out;
}

}  // namespace

std::uint32_t read_habitat_name(Decoder& in) {
  constexpr std::uint8_t kNoStoredHabitat = 255;
  const auto habitat = in.read<std::uint8_t>();
  if (habitat == kNoStoredHabitat) return 0;
  Decoder::require(habitat < in.world.life->habitats.size(), "a habitat");
  return in.writer.name(in.world.life->habitats[habitat].name);
}

void read_food_and_goals(Decoder& in, saved::Habitats& out) {
  const world::LifeRules& rules = *in.world.life;
  read_mass_balance(in, *out.mutable_balance());
  for (const world::Habitat& habitat : rules.habitats) read_food(in, habitat, *out.add_food());
  in.skip<std::int64_t>();  // The calendar at the last tick.
  in.list([&] {
    const auto creature = in.read<std::uint32_t>();
    saved::CreatureGoal& goal = *out.add_goals();
    goal = read_creature_goal(in, in.one_of<std::uint8_t>(rules.species, "a species"));
    goal.set_creature_id(creature);
  });
  for (const world::Species& species : rules.species) {
    if (in.flag()) *out.add_goals() = read_creature_goal(in, species);
    // The goal that it follows now, which is that one or one of the world file's.
    if (in.flag()) read_creature_goal(in, species);
  }
}

}  // namespace townsfolk::sim::format_1
