// The creatures of version 1. The enums of saved::Creature have the numbers that version 1 stored.
#include <algorithm>
#include <glm/geometric.hpp>

#include "server/sim/format_1/habitats.h"
#include "server/sim/format_1/parts.h"
#include "server/world/rules/life_rules.h"

namespace townsfolk::sim::format_1 {
namespace {

using saved::Creature;

// Stands for no link, and for no site.
constexpr std::uint8_t kNoIndex = 255;

// A creature's link is one of its habitat's, and the habitat is stored later, with its body.
struct StoredCreature {
  // Null for a free slot.
  Creature* out = nullptr;
  std::uint8_t link = kNoIndex;
  std::uint32_t points_passed = 0;
};

template <typename Enum>
Enum read_enum(Decoder& in, Enum last, std::string_view what) {
  return static_cast<Enum>(in.within<std::uint8_t>(0, last, what));
}

// Version 1 stored another creature's slot and then its id.
proto::NpcId read_other_id(Decoder& in) {
  in.skip<std::uint32_t>();
  return in.read<std::uint32_t>();
}

saved::Brood read_brood(Decoder& in) {
  saved::Brood out;
  out.set_lifespan_s(in.read<float>());
  out.set_length_m(in.read<float>());
  out.set_generation(in.read<std::uint32_t>());
  out.set_size(in.read<float>());
  out.set_due_s(in.read<double>());
  return out;
}

saved::Nest read_nest(Decoder& in) {
  saved::Nest out;
  SnapshotWriter::write(in.vec3(), *out.mutable_position());
  out.set_radius_m(in.read<float>());
  out.set_habitat(read_habitat_name(in));
  if (const auto site = in.read<std::uint8_t>(); site != kNoIndex) out.set_site(site);
  return out;
}

void read_traits_and_drives(Decoder& in, Creature& out) {
  out.set_lifespan_s(in.read<float>());
  out.set_length_m(in.read<float>());
  out.set_development(in.read<float>());
  out.set_appetite(in.read<float>());
  out.set_libido(in.read<float>());
  out.set_fear(in.read<float>());
  out.set_condition(in.read<float>());
  out.set_food_seen(in.read<float>());
  out.set_danger_seen(in.read<float>());
  out.set_fright(in.read<float>());
}

void read_times_and_masses(Decoder& in, Creature& out) {
  Creature::Action& action = *out.mutable_action();
  out.set_fright_tick(in.tick());
  action.set_think_tick(in.tick());
  if (const auto wake = in.read<std::int64_t>(); wake != kNoAlarm) action.set_wake_tick(wake);
  if (const auto limit = in.read<std::int64_t>(); limit != kNoAlarm) action.set_give_up_tick(limit);
  out.set_born_s(in.read<double>());
  out.set_full_s(in.read<double>());
  out.set_intake_kg(in.read<double>());
  out.set_mated_s(in.read<double>());
  out.set_settled_s(in.read<double>());
  out.set_guards_until_s(in.read<double>());
  action.set_start_tick(in.tick());
  out.set_mass_kg(in.read<double>());
  out.set_meal_start_s(in.read<double>());
  out.set_meal_intake_kg(in.read<double>());
}

void read_relations(Decoder& in, bool carries_brood, Creature& out) {
  if (const auto id = read_other_id(in); id != kNone) out.mutable_action()->set_other_id(id);
  if (const auto id = read_other_id(in); id != kNone) out.mutable_action()->set_prey_id(id);
  out.set_prey_seen(in.read<std::uint32_t>());
  SnapshotWriter::write(in.vec3(), *out.mutable_away());
  out.set_generation(in.read<std::uint32_t>());
  if (const auto id = read_other_id(in); id != kNone) out.set_mother_id(id);
  if (const saved::Brood brood = read_brood(in); carries_brood) *out.mutable_brood() = brood;
  if (const saved::Nest nest = read_nest(in); nest.habitat() != 0) *out.mutable_nest() = nest;
  out.set_guarded_s(in.read<float>());
  if (const auto met = in.read<std::int64_t>(); met != INT64_MIN) out.set_goal_met_ms(met);
}

// There is room for four changes of behaviour, and the last ones are in use.
void read_changes(Decoder& in, Creature& out) {
  const auto count = in.read<std::uint32_t>();
  for (std::uint32_t left = 4; left > 0; --left) {
    Creature::Change change;
    change.set_second(in.read<std::uint32_t>());
    change.set_behaviour(read_enum(in, Creature::BEHAVIOUR_FLEE, "a creature's behaviour"));
    change.set_appetite(in.read<std::uint8_t>());
    change.set_libido(in.read<std::uint8_t>());
    change.set_fear(in.read<std::uint8_t>());
    if (left <= count) *out.add_changes() = change;
  }
}

StoredCreature read_creature(Decoder& in, proto::NpcId id, Creature& out) {
  StoredCreature stored{&out};
  Creature::Action& action = *out.mutable_action();
  const world::Species& species = in.one_of<std::uint8_t>(in.world.life->species, "a species");
  out.set_id(id);
  out.set_species(in.writer.name(species.name));
  out.set_behaviour(read_enum(in, Creature::BEHAVIOUR_FLEE, "a creature's behaviour"));
  out.set_habitat_choice(read_enum(in, Creature::HABITAT_CHOICE_THREATENED, "a creature's choice"));
  action.set_task(read_enum(in, Creature::TASK_ASKED, "a creature's task"));
  action.set_task_status(in.read<std::uint8_t>());
  const bool has_tree = in.flag();
  out.set_in_meal(in.flag());
  const bool carries_brood = in.flag();
  stored.link = in.read<std::uint8_t>();
  out.set_migration_reason(read_enum(in, Creature::MIGRATION_REASON_GOAL, "a reason to migrate"));
  out.set_came_from(read_habitat_name(in));
  stored.points_passed = in.read<std::uint32_t>();
  read_traits_and_drives(in, out);
  read_times_and_masses(in, out);
  read_relations(in, carries_brood, out);
  read_changes(in, out);
  in.skip<std::int64_t>();  // Its alarm.

  saved::Doing& doing = *out.mutable_entity()->mutable_doing();
  doing.set_activity(in.activity());
  doing.set_animation(in.animation());
  doing.set_start_tick(action.start_tick());
  in.write_attributes(in.attributes(), *out.mutable_attributes());
  if (has_tree) *action.mutable_tree() = in.tree_state(species.templates.at(out.behaviour()).tree);
  return stored;
}

void write_link(Decoder& in, const world::Habitat& habitat, const StoredCreature& creature) {
  Decoder::require(creature.link < habitat.links.size(), "a creature's link");
  const auto taken = habitat.links.begin() + creature.link;
  Creature::Link& out = *creature.out->mutable_action()->mutable_link();
  if (taken->to != world::kOutside) {
    out.set_to(in.writer.name(in.world.life->habitats[taken->to].name));
  }
  out.set_ordinal(
      std::ranges::count(habitat.links.begin(), taken, taken->to, &world::HabitatLink::to));
  out.set_points_passed(creature.points_passed);
}

void read_creature_body(Decoder& in, proto::Tick now, std::span<const StoredCreature> creatures) {
  constexpr std::uint8_t kAimOfTheGone = 6;
  constexpr std::uint8_t kFemaleBit = 8;
  constexpr float kStoredTickS = 1.0F / 20;
  constexpr std::uint32_t kTicksBehindMax = 16;
  constexpr float kCreatureSpeedMaxMS = 4000;
  // It has moved in a straight line since the tick whose low bits follow its position.
  nav::GroundPoint at{in.position()};
  const std::uint32_t ticks = static_cast<std::uint32_t>(now) - in.read<std::uint32_t>();
  const glm::vec3 velocity_m_s = in.vec3();
  Decoder::require(ticks <= kTicksBehindMax && glm::length(velocity_m_s) <= kCreatureSpeedMaxMS,
                   "a creature's motion");
  at.position += velocity_m_s * (static_cast<float>(ticks) * kStoredTickS);
  const auto speed_m_s = in.read<float>();
  const glm::vec3 point = in.vec3();
  const auto reach_m = in.read<float>();
  const glm::vec2 facing = in.vec2();
  const StoredCreature& creature = in.one_of<std::uint32_t>(creatures, "a creature's slot");
  const auto id = in.read<std::uint32_t>();
  in.skip<std::int32_t[4], std::int16_t[3], std::uint8_t>();  // What clients were last told.
  at.polygon = in.read<std::uint32_t>();
  in.skip<std::uint8_t>();  // Its species.
  const world::Habitat& habitat = in.one_of<std::uint8_t>(in.world.life->habitats, "a habitat");
  const auto aim = in.within<std::uint8_t>(0, kAimOfTheGone, "a creature's aim");
  const auto flags = in.read<std::uint8_t>();
  if (aim == kAimOfTheGone) return;

  Decoder::require(creature.out != nullptr && creature.out->id() == id, "a creature's body");
  Creature& out = *creature.out;
  if (!in.same_ground() && habitat.medium == world::Medium::kGround) {
    const auto nearest = in.world.mesh->nearest(at.position, 16 * nav::kLevelExtentMaxM);
    Decoder::require(nearest.has_value(), "a creature's position");
    at = *nearest;
  }
  out.set_habitat(in.writer.name(habitat.name));
  SnapshotWriter::write(at, *out.mutable_position());
  out.set_facing_x(facing.x);
  out.set_facing_z(facing.y);
  out.set_female((flags & kFemaleBit) != 0);
  Creature::Action& action = *out.mutable_action();
  action.set_aim(static_cast<Creature::Aim>(aim));
  SnapshotWriter::write(point, *action.mutable_point());
  action.set_reach_m(reach_m);
  action.set_speed_m_s(speed_m_s);
  SnapshotWriter::write(velocity_m_s, *action.mutable_velocity_m_s());
  // On another mesh, a link has other points, so the creature's behaviour starts again.
  if (!in.same_ground()) {
    action.clear_tree();
  } else if (creature.link != kNoIndex) {
    write_link(in, habitat, creature);
  }
}

void skip_searches_for_neighbours(Decoder& in) {
  // Where the bodies were at their last sort, and the size of each species' grid.
  in.skip<std::int64_t>();
  in.skip_list<glm::vec3[2]>();
  in.bytes(sizeof(std::uint32_t) * in.world.life->species.size());
  // Where they were at the last survey of schools and mates.
  in.skip<std::uint32_t>();
  in.skip_list<glm::vec3, std::uint32_t[2]>();
  in.skip_list<std::uint32_t>();
}

void read_species(Decoder& in, const world::Species& species, saved::Species& out) {
  out.set_name(in.writer.name(species.name));
  out.set_count(species.count);
  out.set_lifespan_s(species.lifespan_s);
  out.set_length_m(species.length_m);
  out.set_digestion_s(species.feeding.digestion_s);
  out.set_term_s(species.spawning.term_s);
  in.list([&] {
    saved::Species::Clutch& clutch = *out.add_clutches();
    *clutch.mutable_brood() = read_brood(in);
    *clutch.mutable_nest() = read_nest(in);
    clutch.set_mass_kg(in.read<double>());
    clutch.set_mother_id(read_other_id(in));
  });
  out.set_born(in.read<std::uint64_t>());
  out.set_capped(in.read<std::uint64_t>());
  for (int cause = 0; cause < 4; ++cause) out.add_lost(in.read<std::uint64_t>());
  for (int reason = 0; reason < 4; ++reason) out.add_migrations(in.read<std::uint64_t>());
}

}  // namespace

void migrate_creatures(Decoder& in, const StoredTown& town) {
  const world::LifeRules& rules = *in.world.life;
  saved::Habitats habitats;
  saved::Creatures out;
  out.set_now_s(town.age_s);
  habitats.set_food_changed_until_ms(in.read<std::int64_t>());
  std::vector<StoredCreature> slots(
      in.within<std::uint32_t>(0, rules.cap_total(), "the number of creatures"));
  for (StoredCreature& slot : slots) {
    const auto id = in.read<std::uint32_t>();
    if (id != kNone) slot = read_creature(in, id, *out.add_creatures());
  }
  in.list([&] { read_creature_body(in, town.tick, slots); });
  Decoder::require(std::ranges::all_of(out.creatures(), &Creature::has_position),
                   "the list of creatures' bodies");
  skip_searches_for_neighbours(in);
  in.skip_list<std::uint32_t>();  // The free slots.
  read_food_and_goals(in, habitats);
  out.set_tree_faults(in.read<std::uint64_t>());
  for (const world::Species& species : rules.species) read_species(in, species, *out.add_species());

  in.writer.begin_section("habitats", kSectionVersion);
  in.writer.add_town(habitats);
  in.writer.begin_section("creatures", kSectionVersion);
  in.writer.add_town(out);
}

}  // namespace townsfolk::sim::format_1
