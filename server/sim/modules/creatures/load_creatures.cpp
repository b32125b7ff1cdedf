#include <algorithm>
#include <map>
#include <utility>

#include "server/sim/modules/creatures/creatures.pb.h"
#include "server/sim/modules/creatures/sections.h"
#include "server/sim/snapshot/reader.h"
#include "server/world/change/inventory.h"

namespace townsfolk::sim::creatures {
namespace {

// Loads the creatures and eggs of one species. Each is as far through its life, as large for its
// species, and as hungry as it was, whatever the species' settings are now.
class SpeciesLoader {
 public:
  // `absence_s` is the game time for which the creatures were out of the town.
  SpeciesLoader(Ecosystem& ecosystem, const SnapshotReader& reader, world::SpeciesId species,
                const saved::Species& former, double absence_s)
      : ecosystem_(ecosystem),
        reader_(reader),
        species_(species),
        former_(former),
        absence_s_(absence_s),
        is_reload_(reader.previous_world != nullptr || reader.recovery != nullptr) {
    for (const double setting :
         {former.lifespan_s(), double{former.length_m()}, former.digestion_s(), former.term_s()}) {
      reader.within(setting, 1e-9, kTimeMaxS, "a species' setting");
    }
  }

  // Gives nothing if the species is at its cap. The caller loads its attributes and references.
  std::optional<Slot> load_creature(const saved::Creature& in) {
    if (ecosystem_.populations[species_].count == kind_.cap) return std::nullopt;
    Creature creature{.id = in.id(), .species = species_};
    creature.behaviour = enum_of(in.behaviour(), life::Behaviour::kFlee, "a behaviour");
    load_needs(in, creature);
    load_family(in, creature);
    for (const saved::Creature::Change& change : in.changes()) {
      const auto percent = [&](std::uint32_t value) -> std::uint8_t {
        return reader_.within(value, 0, 100, "a past drive");
      };
      creature.remember(
          {change.second(), enum_of(change.behaviour(), life::Behaviour::kFlee, "a past behaviour"),
           percent(change.appetite()), percent(change.libido()), percent(change.fear())});
    }
    const Body body = load_body(in);
    if (is_reload_ && creature.nest.habitat != body.habitat) creature.guards_until_s = 0;
    const Slot slot = ecosystem_.add(creature, body, Entities::Cause::kTownStarted);
    Entities& entities = ecosystem_.town.entities;
    entities.load(slot, in.entity(), reader_);
    if (is_reload_ || !resume_action(slot, in)) restart_action(slot, in.action());
    if (!ecosystem_.creatures[slot].has_tree && !body.held) {
      entities.set_activity(slot, 0, entities.doing(slot).activity_start);
      entities.set_feeling(slot, {});
    }
    return slot;
  }

  // Call it once the mothers have been loaded.
  void load_clutches() {
    for (const saved::Species::Clutch& in : former_.clutches()) {
      // The mother's id seeds the hatching, so it is kept after her death.
      const CreatureRef mother{ecosystem_.find(in.mother_id()).value_or(kNoSlot), in.mother_id()};
      ecosystem_.add_clutch(
          species_, {load_brood(in.brood()), load_nest(in.nest()), mass(in.mass_kg()), mother});
    }
  }

  void load_counters() {
    Population& population = ecosystem_.populations[species_];
    reader_.require(std::ssize(population.lost) >= former_.lost_size() &&
                        std::ssize(population.migrations) >= former_.migrations_size(),
                    "the number of counters");
    population.born = former_.born();
    population.capped = former_.capped();
    std::ranges::copy(former_.lost(), population.lost.begin());
    std::ranges::copy(former_.migrations(), population.migrations.begin());
  }

 private:
  template <typename Enum>
  Enum enum_of(int number, Enum last, std::string_view what) const {
    return static_cast<Enum>(reader_.within(number, 0, static_cast<int>(last), what));
  }
  float share(float value) const { return reader_.within(value, -0.01F, 1.01F, "a drive"); }
  double mass(double kg) const { return reader_.within(kg, 0, kMassMaxKg, "a mass"); }
  // `stretch` multiplies the time that has gone by since.
  double time(double saved_s, double stretch = 1) const {
    const double time_s = reader_.within(saved_s, -kTimeMaxS, kTimeMaxS, "a time") + absence_s_;
    const double now_s = ecosystem_.now_s();
    return stretch == 1 ? time_s : now_s - (now_s - time_s) * stretch;
  }
  glm::vec3 vector(const saved::Vector& in, float limit, std::string_view what) const {
    const glm::vec3 value(in.x(), in.y(), in.z());
    reader_.require(is_within(value, limit), what);
    return value;
  }
  proto::Tick past_tick(std::int64_t tick) const {
    return reader_.within<proto::Tick>(tick, 0, ecosystem_.town.tick, "a past tick");
  }

  // Gives the first habitat of `starts_in` for one that is gone, or no longer the species'.
  world::HabitatId habitat_for(std::uint32_t name) const {
    const auto same = reader_.find_in(ecosystem_.rules.habitats, name);
    return same && kind_.lives_in(*same) ? *same : kind_.starts_in.front();
  }

  Traits load_traits(float lifespan_s, float length_m) const {
    const Traits traits{lifespan_s * static_cast<float>(kind_.lifespan_s / former_.lifespan_s()),
                        length_m * (kind_.length_m / former_.length_m())};
    reader_.within(traits.lifespan_s / kind_.lifespan_s, 0.25, 2, "a lifespan");
    reader_.within(traits.length_m / kind_.length_m, 0.25F, 2, "a length");
    return traits;
  }

  Brood load_brood(const saved::Brood& in) const {
    Brood brood{load_traits(in.lifespan_s(), in.length_m()), in.generation(),
                reader_.within(in.size(), 0, world::kBroodMax + 1, "a brood"), time(in.due_s())};
    if (kind_.spawning.term_s < former_.term_s()) {
      brood.due_s = std::min(brood.due_s, ecosystem_.now_s() + kind_.spawning.term_s);
    }
    return brood;
  }

  Nest load_nest(const saved::Nest& in) const {
    Nest nest{reader_.read(in.position()),
              reader_.within(in.radius_m(), 0, kPositionMaxM, "a nest's radius"),
              habitat_for(in.habitat())};
    const world::Habitat& habitat = ecosystem_.rules.habitats[nest.habitat];
    if (is_reload_) nest.position = habitat.settle(ecosystem_.town.mesh, nest.position).position;
    if (in.has_site() && in.site() < habitat.sites.size()) nest.site = in.site();
    return nest;
  }

  void load_needs(const saved::Creature& in, Creature& creature) const {
    const double slower_digestion = kind_.feeding.digestion_s / former_.digestion_s();
    creature.mass_kg = mass(in.mass_kg());
    creature.full_s = time(in.full_s(), slower_digestion);
    creature.intake_kg = mass(in.intake_kg());
    creature.in_meal = in.in_meal();
    creature.meal_start_s = time(in.meal_start_s(), slower_digestion);
    creature.meal_intake_kg = mass(in.meal_intake_kg());
    creature.settled_s = time(in.settled_s());
    creature.drives = {share(in.development()), share(in.appetite()), share(in.libido()),
                       share(in.fear())};
    creature.condition = share(in.condition());
    creature.food_seen = share(in.food_seen());
    creature.danger_seen = share(in.danger_seen());
    creature.fright = share(in.fright());
    creature.fright_tick = past_tick(in.fright_tick());
    creature.away = vector(in.away(), 2, "a direction");
    creature.prey_seen = reader_.within(in.prey_seen(), 0, kPlentyOfPrey, "the prey in sight");
    creature.choice = enum_of(in.habitat_choice(), life::HabitatChoice::kThreatened, "a choice");
    creature.migration_reason = enum_of(in.migration_reason(), MigrationReason::kGoal, "a reason");
    creature.came_from =
        reader_.find_in(ecosystem_.rules.habitats, in.came_from()).value_or(world::kNoHabitat);
  }

  void load_family(const saved::Creature& in, Creature& creature) const {
    creature.traits = load_traits(in.lifespan_s(), in.length_m());
    creature.born_s = time(in.born_s(), kind_.lifespan_s / former_.lifespan_s());
    creature.mated_s = time(in.mated_s());
    creature.generation = in.generation();
    creature.carries = in.has_brood();
    if (in.has_brood()) creature.brood = load_brood(in.brood());
    if (in.has_nest()) creature.nest = load_nest(in.nest());
    creature.guards_until_s = time(in.guards_until_s());
    creature.guarded_s = reader_.within(in.guarded_s(), 0, kTimeMaxS, "a time on guard");
    if (in.has_goal_met_ms()) creature.goal_met_ms = in.goal_met_ms();
  }

  Body load_body(const saved::Creature& in) const {
    Body body{.position = {in.position().x(), in.position().y(), in.position().z()},
              .facing = {in.facing_x(), in.facing_z()}};
    reader_.require(is_valid_point(body.position) && is_within({body.facing, 0}, 2), "a position");
    body.habitat = habitat_for(in.habitat());
    body.female = in.female();
    // A hold ends when its creature is dropped, so one that an undo brings back is not held.
    body.held = in.held() && reader_.recovery == nullptr;
    return body;
  }

  std::optional<std::uint8_t> find_link(const world::Habitat& habitat,
                                        const saved::Creature::Link& in) const {
    const std::optional<std::uint32_t> to =
        in.to() == 0 ? world::kOutside : reader_.find_in(ecosystem_.rules.habitats, in.to());
    std::uint32_t ordinal = 0;
    for (std::size_t link = 0; link < habitat.links.size(); ++link) {
      if (habitat.links[link].to != to || ordinal++ != in.ordinal()) continue;
      if (in.points_passed() < habitat.links[link].path.size()) return link;
    }
    return std::nullopt;
  }

  // Gives false, and changes nothing, if the creature's link is gone.
  bool resume_action(Slot slot, const saved::Creature& saved) {
    const saved::Creature::Action& in = saved.action();
    Creature& creature = ecosystem_.creatures[slot];
    Body& body = ecosystem_.bodies.of(slot);
    const std::optional<std::uint8_t> link =
        in.has_link() ? find_link(ecosystem_.habitat_of(slot), in.link()) : kNoLink;
    if (!link) return false;
    creature.link = *link;
    creature.leg = in.link().points_passed();
    load_task(slot, in);
    const bool travels = creature.task == Task::kTravelling;
    reader_.require(creature.is_under_way() == (body.aim == Aim::kLink) &&
                        (travels ? in.has_link() : !creature.is_under_way()),
                    "the way along a link");
    body.velocity_m_s = vector(in.velocity_m_s(), kSpeedMaxMS, "a velocity");
    if (kind_.medium == world::Medium::kGround) {
      const nav::GroundPoint ground = reader_.read(saved.position());
      // On another mesh, the rest of its beat might not be on the ground.
      if (ground.position != body.position) body.velocity_m_s = {};
      body.position = ground.position;
      body.polygon = ground.polygon;
    }
    const behaviour::Instance tree = ecosystem_.tree_of(slot);
    creature.has_tree = in.has_tree() && reader_.read(in.tree(), tree.tree, tree.state);
    creature.wake_tick = in.has_wake_tick() ? reader_.tick(in.wake_tick()) : behaviour::kNever;
    creature.think_tick = reader_.tick(in.think_tick());
    creature.behaviour_start_tick = past_tick(in.start_tick());
    body.courts = creature.has_tree && creature.behaviour == life::Behaviour::kCourt;
    return true;
  }

  void load_task(Slot slot, const saved::Creature::Action& in) {
    Creature& creature = ecosystem_.creatures[slot];
    Body& body = ecosystem_.bodies.of(slot);
    creature.task = enum_of(in.task(), Task::kAsked, "a task");
    creature.task_status = enum_of(in.task_status(), behaviour::Status::kRunning, "a status");
    creature.give_up_tick =
        in.has_give_up_tick() ? reader_.tick(in.give_up_tick()) : behaviour::kNever;
    body.aim = enum_of(in.aim(), Aim::kLink, "an aim");
    body.point = reader_.read(in.point());
    body.reach_m = reader_.within(in.reach_m(), 0, kSpeedMaxMS, "a reach");
    body.speed_m_s = reader_.within(in.speed_m_s(), 0, kSpeedMaxMS, "a speed");
  }

  // Puts the creature in its habitat. One that was on a link is back in the habitat that it left.
  void restart_action(Slot slot, const saved::Creature::Action& in) {
    Body& body = ecosystem_.bodies.of(slot);
    const world::Habitat& habitat = ecosystem_.habitat_of(slot);
    const nav::Mesh& mesh = ecosystem_.town.mesh;
    Random random = ecosystem_.draw(slot, purpose("reload"));
    const nav::GroundPoint ground = habitat.volume.contains(body.position, 1)
                                        ? habitat.settle(mesh, body.position)
                                        : habitat.random_point(mesh, random);
    body.position = ground.position;
    body.polygon = ground.polygon;
    if (!body.held) return;
    // A held creature goes on to where it was sent, or as near as its habitat now allows.
    load_task(slot, in);
    body.point = habitat.settle(mesh, body.point).position;
    if (body.aim != Aim::kPoint) body.aim = Aim::kHover;
    ecosystem_.creatures[slot].task = body.aim == Aim::kPoint ? Task::kGoing : Task::kNone;
  }

  Ecosystem& ecosystem_;
  const SnapshotReader& reader_;
  world::SpeciesId species_;
  const world::Species& kind_ = ecosystem_.rules.species[species_];
  const saved::Species& former_;
  double absence_s_;
  bool is_reload_;
};

struct LoadedSpecies {
  SpeciesLoader loader;
  // In an undo, this many creatures were never dropped, and are not brought back.
  std::uint32_t to_skip = 0;
};

// The keys are the snapshot's names.
std::map<std::uint32_t, LoadedSpecies> match_species(Ecosystem& ecosystem,
                                                     const saved::Creatures& in,
                                                     const SnapshotReader& reader) {
  const world::Recovery* undo = reader.recovery;
  const double saved_s = reader.within(in.now_s(), 0, kTimeMaxS, "the town's age");
  std::map<std::uint32_t, LoadedSpecies> matched;
  for (const saved::Species& former : in.species()) {
    const std::string& name = reader.name(former.name());
    const auto species = world::index_named(ecosystem.rules.species, name);
    if (!species || (undo != nullptr && !undo->species_kept.contains(name))) continue;
    const SpeciesLoader loader(ecosystem, reader, *species, former,
                               undo != nullptr ? ecosystem.now_s() - saved_s : 0);
    matched.try_emplace(former.name(), loader, undo != nullptr ? undo->species_kept.at(name) : 0);
    // A species that an undo brings back gets no new creatures.
    ecosystem.populations[*species].seeded = undo != nullptr ? UINT32_MAX : former.count();
  }
  return matched;
}

void link_references(Ecosystem& ecosystem, Slot slot, const saved::Creature& in) {
  const auto reference = [&](bool is_set, proto::NpcId id) {
    const std::optional<Slot> found = is_set ? ecosystem.find(id) : std::nullopt;
    return found ? CreatureRef{*found, id} : CreatureRef{};
  };
  Creature& creature = ecosystem.creatures[slot];
  creature.mother = reference(in.has_mother_id(), in.mother_id());
  creature.other = reference(in.action().has_other_id(), in.action().other_id());
  creature.prey = reference(in.action().has_prey_id(), in.action().prey_id());
}

}  // namespace

void load_creatures(Ecosystem& ecosystem, const saved::Creatures& in, SnapshotReader& reader) {
  const world::Recovery* const undo = reader.recovery;
  std::map<std::uint32_t, LoadedSpecies> species = match_species(ecosystem, in, reader);
  std::map<std::uint32_t, std::uint32_t> seen;
  std::vector<std::pair<Slot, const saved::Creature*>> added;
  for (const saved::Creature& creature : in.creatures()) {
    reader.npc = creature.id();
    const std::optional<Slot> living = ecosystem.find(creature.id());
    reader.require(creature.id() >= proto::kFirstSpawnedId &&
                       creature.id() < ecosystem.town.roster.next_id() &&
                       (undo != nullptr || !living) &&
                       !ecosystem.town.roster.slot_of(creature.id()),
                   "its id");
    if (living)
      reader.read_attributes(creature.attributes(), ecosystem.trees.attributes_of(*living));
    const auto own = species.find(creature.species());
    if (own == species.end() || seen[own->first]++ < own->second.to_skip || living) continue;
    if (const std::optional<Slot> slot = own->second.loader.load_creature(creature)) {
      added.emplace_back(*slot, &creature);
    }
  }
  // A creature that comes back gets all its attributes, and not only those that the undo names.
  reader.recovery = nullptr;
  for (const auto& [slot, creature] : added) {
    reader.npc = creature->id();
    reader.read_attributes(creature->attributes(), ecosystem.trees.attributes_of(slot));
    link_references(ecosystem, slot, *creature);
  }
  reader.recovery = undo;
  reader.npc = proto::kNoNpc;
  const bool keeps_counters = reader.previous_world == nullptr && undo == nullptr;
  for (auto& [name, own] : species) {
    if (own.to_skip == 0) own.loader.load_clutches();
    if (keeps_counters) own.loader.load_counters();
  }
  if (keeps_counters) ecosystem.tree_faults = in.tree_faults();
}

}  // namespace townsfolk::sim::creatures
