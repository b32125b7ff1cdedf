#include <algorithm>

#include "server/sim/modules/creatures/creatures.pb.h"
#include "server/sim/modules/creatures/sections.h"
#include "server/sim/snapshot/writer.h"

namespace townsfolk::sim::creatures {
namespace {

// What the section "creatures" reads of an Ecosystem, as it was at a cut.
struct CapturedEcosystem {
  bool is_living(CreatureRef who) const {
    return who.slot != kNoSlot && creatures[who.slot].id == who.id;
  }

  const world::LifeRules& rules;
  const SlotVector<Creature>& creatures;
  const Bodies& bodies;
  const std::vector<std::byte>& tree_states;
  std::size_t tree_state_bytes;
  const std::vector<Population>& populations;
  const CreatureGoals& goals;
  Entities::Captured entities;
  Attributes::Captured attributes;
  std::uint64_t tree_faults;
  proto::Tick tick;
  schedule::Moment now;
  double now_s;
};

class CreatureSaver {
 public:
  CreatureSaver(const CapturedEcosystem& ecosystem, SnapshotWriter& writer)
      : ecosystem_(ecosystem), writer_(writer) {
    for (const world::Habitat& habitat : ecosystem.rules.habitats) {
      habitat_names_.at(&habitat - ecosystem.rules.habitats.data()) = writer.name(habitat.name);
    }
  }

  void save_species(world::SpeciesId species, saved::Species& out) {
    const world::Species& kind = ecosystem_.rules.species[species];
    const Population& population = ecosystem_.populations[species];
    out.set_name(species_names_.at(species) = writer_.name(kind.name));
    out.set_count(kind.count);
    out.set_lifespan_s(kind.lifespan_s);
    out.set_length_m(kind.length_m);
    out.set_digestion_s(kind.feeding.digestion_s);
    out.set_term_s(kind.spawning.term_s);
    for (const Clutch& clutch : population.clutches) {
      saved::Species::Clutch& eggs = *out.add_clutches();
      save(clutch.brood, *eggs.mutable_brood());
      save(clutch.nest, *eggs.mutable_nest());
      eggs.set_mass_kg(clutch.mass_kg);
      eggs.set_mother_id(clutch.mother.id);
    }
    out.set_born(population.born);
    out.set_capped(population.capped);
    out.mutable_lost()->Add(population.lost.begin(), population.lost.end());
    out.mutable_migrations()->Add(population.migrations.begin(), population.migrations.end());
  }

  // Its species must have been saved.
  void save_creature(Slot slot, saved::Creature& out) const {
    const Creature& creature = ecosystem_.creatures[slot];
    const Body& body = ecosystem_.bodies.of(slot);
    const bool on_ground =
        ecosystem_.rules.species[creature.species].medium == world::Medium::kGround;
    out.set_id(creature.id);
    out.set_species(species_names_.at(creature.species));
    out.set_habitat(habitat_names_.at(body.habitat));
    SnapshotWriter::write(
        nav::GroundPoint{body.position_at(ecosystem_.tick), on_ground ? body.polygon : 0},
        *out.mutable_position());
    out.set_facing_x(body.facing.x);
    out.set_facing_z(body.facing.y);
    out.set_held(body.held);
    out.set_female(body.female);
    ecosystem_.entities.save(slot, *out.mutable_entity(), writer_);
    writer_.write_attributes(ecosystem_.attributes.of(slot), *out.mutable_attributes());
    out.set_behaviour(static_cast<saved::Creature::Behaviour>(creature.behaviour));
    save_action(slot, *out.mutable_action());
    save_needs(creature, out);
    save_family(creature, out);
    for (const BehaviourChange& change : creature.history()) {
      saved::Creature::Change& entry = *out.add_changes();
      entry.set_second(change.second);
      entry.set_behaviour(static_cast<saved::Creature::Behaviour>(change.behaviour));
      entry.set_appetite(change.appetite_percent);
      entry.set_libido(change.libido_percent);
      entry.set_fear(change.fear_percent);
    }
  }

 private:
  static void save(const Brood& brood, saved::Brood& out) {
    out.set_lifespan_s(brood.parents.lifespan_s);
    out.set_length_m(brood.parents.length_m);
    out.set_generation(brood.generation);
    out.set_size(brood.size);
    out.set_due_s(brood.due_s);
  }

  void save(const Nest& nest, saved::Nest& out) const {
    out.set_habitat(habitat_names_.at(nest.habitat));
    SnapshotWriter::write(nest.position, *out.mutable_position());
    out.set_radius_m(nest.radius_m);
    if (nest.site != kNoSite) out.set_site(nest.site);
  }

  void save_action(Slot slot, saved::Creature::Action& out) const {
    const Creature& creature = ecosystem_.creatures[slot];
    const Body& body = ecosystem_.bodies.of(slot);
    if (creature.has_tree) {
      const auto& templates = ecosystem_.rules.species[creature.species].templates;
      const std::size_t offset = ecosystem_.creatures.offset_of(slot) * ecosystem_.tree_state_bytes;
      writer_.write(templates.at(static_cast<int>(creature.behaviour)).tree,
                    ecosystem_.tree_states.data() + offset, *out.mutable_tree());
    }
    if (creature.wake_tick != behaviour::kNever) out.set_wake_tick(creature.wake_tick);
    if (creature.give_up_tick != behaviour::kNever) out.set_give_up_tick(creature.give_up_tick);
    out.set_start_tick(creature.behaviour_start_tick);
    out.set_think_tick(creature.think_tick);
    out.set_task(static_cast<saved::Creature::Task>(creature.task));
    out.set_task_status(static_cast<std::uint32_t>(creature.task_status));
    out.set_aim(static_cast<saved::Creature::Aim>(body.aim));
    SnapshotWriter::write(body.point, *out.mutable_point());
    out.set_reach_m(body.reach_m);
    out.set_speed_m_s(body.speed_m_s);
    SnapshotWriter::write(body.velocity_m_s, *out.mutable_velocity_m_s());
    if (ecosystem_.is_living(creature.other)) out.set_other_id(creature.other.id);
    if (ecosystem_.is_living(creature.prey)) out.set_prey_id(creature.prey.id);
    if (creature.link == kNoLink) return;
    const std::span<const world::HabitatLink> links = ecosystem_.rules.habitats[body.habitat].links;
    const world::HabitatId to = links[creature.link].to;
    saved::Creature::Link& link = *out.mutable_link();
    link.set_to(habitat_names_.at(to));
    link.set_ordinal(std::ranges::count(links.first(creature.link), to, &world::HabitatLink::to));
    link.set_points_passed(creature.leg);
  }

  void save_needs(const Creature& creature, saved::Creature& out) const {
    out.set_mass_kg(creature.mass_kg);
    out.set_full_s(creature.full_s);
    out.set_intake_kg(creature.intake_kg);
    out.set_in_meal(creature.in_meal);
    out.set_meal_start_s(creature.meal_start_s);
    out.set_meal_intake_kg(creature.meal_intake_kg);
    out.set_settled_s(creature.settled_s);
    out.set_development(creature.drives.development);
    out.set_appetite(creature.drives.appetite);
    out.set_libido(creature.drives.libido);
    out.set_fear(creature.drives.fear);
    out.set_condition(creature.condition);
    out.set_food_seen(creature.food_seen);
    out.set_danger_seen(creature.danger_seen);
    out.set_fright(creature.fright);
    out.set_fright_tick(creature.fright_tick);
    SnapshotWriter::write(creature.away, *out.mutable_away());
    out.set_prey_seen(creature.prey_seen);
    out.set_habitat_choice(static_cast<saved::Creature::HabitatChoice>(creature.choice));
    out.set_migration_reason(
        static_cast<saved::Creature::MigrationReason>(creature.migration_reason));
    out.set_came_from(habitat_names_.at(creature.came_from));
  }

  void save_family(const Creature& creature, saved::Creature& out) const {
    out.set_lifespan_s(creature.traits.lifespan_s);
    out.set_length_m(creature.traits.length_m);
    out.set_born_s(creature.born_s);
    out.set_mated_s(creature.mated_s);
    out.set_generation(creature.generation);
    if (ecosystem_.is_living(creature.mother)) out.set_mother_id(creature.mother.id);
    if (creature.carries) save(creature.brood, *out.mutable_brood());
    if (creature.nest.habitat != world::kNoHabitat) save(creature.nest, *out.mutable_nest());
    out.set_guards_until_s(creature.guards_until_s);
    out.set_guarded_s(creature.guarded_s);
    if (creature.goal_met_ms != INT64_MIN) out.set_goal_met_ms(creature.goal_met_ms);
  }

  const CapturedEcosystem& ecosystem_;
  SnapshotWriter& writer_;
  // By HabitatId. kOutside and kNoHabitat have the empty name.
  std::array<std::uint32_t, world::kNoHabitat + 1> habitat_names_{};
  std::array<std::uint32_t, world::kSpeciesMax> species_names_{};
};

void describe_creature(const CapturedEcosystem& ecosystem, const world::World& world, Slot slot,
                       NpcRecord& record) {
  const Creature& creature = ecosystem.creatures[slot];
  const Body& body = ecosystem.bodies.of(slot);
  const world::Species& species = ecosystem.rules.species[creature.species];
  life::Drives drives = vitals_at(creature, species, ecosystem.now_s, ecosystem.tick).drives;
  apply_goal(ecosystem.goals.of(creature), creature, body.habitat, ecosystem.now, drives);
  record.id = creature.id;
  record.role = species.name;
  record.home = ecosystem.rules.habitats[body.habitat].name;
  record.home_number = world.places.size() + 1 + body.habitat;
  record.activity = ecosystem.entities.activity_name(slot, world);
  record.position = body.position_at(ecosystem.tick);
  record.attributes = {{"trait", "sex", std::string_view(body.female ? "female" : "male")},
                       {"trait", "generation", static_cast<double>(creature.generation)},
                       {"trait", "age_s", ecosystem.now_s - creature.born_s},
                       {"trait", "lifespan_s", creature.traits.lifespan_s},
                       {"trait", "length_m", creature.traits.length_m},
                       {"drive", "development", drives.development},
                       {"drive", "appetite", drives.appetite},
                       {"drive", "libido", drives.libido},
                       {"drive", "fear", drives.fear}};
}

void save_creatures(const CapturedEcosystem& ecosystem, saved::Creatures& out,
                    SnapshotWriter& writer, const RecordVisitor& visit) {
  CreatureSaver saver(ecosystem, writer);
  out.set_now_s(ecosystem.now_s);
  out.set_tree_faults(ecosystem.tree_faults);
  for (std::size_t species = 0; species < ecosystem.populations.size(); ++species) {
    saver.save_species(species, *out.add_species());
  }
  // Protobuf merges the messages of a section when it reads them. So each creature is written in a
  // message of its own, and all of those use the same block of memory.
  constexpr std::size_t kBlockBytes = 16'384;
  std::vector<char> block(kBlockBytes);
  NpcRecord record{.creature = true};
  for (const Slot slot : ecosystem.creatures.slots()) {
    if (!ecosystem.creatures[slot].is_living()) continue;
    google::protobuf::Arena arena(block.data(), block.size());
    saved::Creatures& one = *out.New(&arena);
    saver.save_creature(slot, *one.add_creatures());
    writer.add_town(one);
    if (!visit) continue;
    describe_creature(ecosystem, writer.index().world, slot, record);
    visit(record);
  }
}

}  // namespace

std::function<void(saved::Creatures&, SnapshotWriter&, const RecordVisitor&)> capture_creatures(
    const Ecosystem& ecosystem, Cut& cut) {
  const Town& town = ecosystem.town;
  return std::bind_front(
      save_creatures,
      CapturedEcosystem{ecosystem.rules, cut.copy(ecosystem.creatures), cut.copy(ecosystem.bodies),
                        cut.copy(ecosystem.tree_states), ecosystem.tree_state_bytes,
                        cut.copy(ecosystem.populations), cut.copy(ecosystem.goals),
                        town.entities.capture(cut), ecosystem.trees.attributes().capture(cut),
                        ecosystem.tree_faults, town.tick, town.now(), ecosystem.now_s()});
}

}  // namespace townsfolk::sim::creatures
