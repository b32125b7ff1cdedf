#include "server/sim/modules/creatures/brain.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace townsfolk::sim::creatures {
namespace {

constexpr std::uint32_t kSchoolmatesPerRow = 4;

// The chance in each thought that a creature which wants to leave does so. A school leaves little
// by little, and more slowly in a slight shortage, so that it can stop when the rest have enough.
float leaving_chance(const Creature& creature, const world::Habitat& habitat) {
  if (creature.choice == life::HabitatChoice::kThreatened) return 0.2F;
  return 0.01F + 0.06F * (1 - creature.food_seen / habitat.food.warning_share);
}

void blend(float& mean, float sample, float share) { mean += share * (sample - mean); }

std::uint8_t percent(float share) {
  return static_cast<std::uint8_t>(proto::round_to_int(share * 100));
}

}  // namespace

Brain::Brain(Ecosystem& ecosystem)
    : ecosystem_(ecosystem),
      actions_(ecosystem),
      runner_(ecosystem.town.world.program, actions_, ecosystem.town.world.seed) {}

float Brain::sample_food(Slot slot) {
  Creature& creature = ecosystem_.creatures[slot];
  const world::Species& kind = ecosystem_.species_of(slot);
  // Prey come in schools, so a full hunter that sees none does not judge that food is short.
  const float prey = kind.hunts() ? std::max(0.5F * static_cast<float>(creature.prey_seen),
                                             1 - creature.drives.appetite)
                                  : 0;
  if (!kind.feeding.grazes) return prey;
  if (creature.task != Task::kGrazing) {
    const int tile = FoodTiles::tile_of(ecosystem_.habitat_of(slot), ecosystem_.position(slot));
    if (!ecosystem_.habitat_of(slot).tile_points[tile]) return creature.food_seen;
    return std::max(prey, ecosystem_.food.fullness(ecosystem_.bodies.of(slot).habitat, tile));
  }
  const FoodSighting food = look_for_food(ecosystem_, slot);
  actions_.queue(Command::kGraze);
  if (food.better || food.fullness == 0) creature.give_up_tick = 0;
  return std::max(prey, food.fullness);
}

void Brain::look_for_school(Slot slot) {
  Body& body = ecosystem_.bodies.of(slot);
  body.follows_school = false;
  if (!body.lonely) return;
  glm::vec3 sum(0);
  float count = 0;
  ecosystem_.neighbours.for_each_near(
      body.species, Neighbours::Among::kAll, ecosystem_.position(slot), kSchoolmatesPerRow,
      body.id + ecosystem_.town.tick / kThinkTicks, [&](const Spot& other) {
        if (other.id == body.id || !ecosystem_.perceives(body, other.position)) return;
        sum += other.position;
        ++count;
      });
  if (count == 0) return;
  body.follows_school = true;
  // The others were seen up to a second ago. They are assumed to move as this body does.
  body.point = sum / count + body.velocity_m_s;
}

// A creature goes back where it came from, or out of the world, only if there is no other link.
std::uint8_t Brain::link_to_leave_by(Slot slot, Random& random) const {
  const std::vector<world::HabitatLink>& links = ecosystem_.habitat_of(slot).links;
  // Some creatures never leave the world, so that a shortage need not end a population.
  constexpr float kResidentShare = 0.3F;
  const bool resident =
      Random(ecosystem_.town.world.seed, ecosystem_.creatures[slot].id, purpose("resident"))
          .unit() < kResidentShare;
  std::uint8_t best = kNoLink;
  float best_appeal = 0;
  for (std::size_t link = 0; link < links.size(); ++link) {
    const world::HabitatId to = links[link].to;
    if (to == world::kOutside ? resident : !ecosystem_.species_of(slot).lives_in(to)) continue;
    float appeal = to == world::kOutside ? 2 : 3;
    if (to == ecosystem_.creatures[slot].came_from) appeal = 1;
    appeal += random.unit();
    if (appeal <= best_appeal) continue;
    best_appeal = appeal;
    best = static_cast<std::uint8_t>(link);
  }
  return best;
}

std::uint8_t Brain::link_to_spawn(Slot slot) const {
  const world::Species& kind = ecosystem_.species_of(slot);
  std::optional<world::Trip> best;
  for (const world::HabitatId habitat : kind.range) {
    const std::optional<world::Trip>& trip =
        kind.trips[ecosystem_.bodies.of(slot).habitat][habitat];
    if (!trip || !ecosystem_.rules.can_spawn_in(kind, habitat)) continue;
    if (!best || trip->length_m < best->length_m) best = trip;
  }
  return best ? best->link : kNoLink;
}

void Brain::choose_link(Slot slot, const Vitals& vitals) {
  Creature& creature = ecosystem_.creatures[slot];
  const world::Species& kind = ecosystem_.species_of(slot);
  const world::HabitatId here = ecosystem_.bodies.of(slot).habitat;
  const auto take = [&](std::uint8_t link, MigrationReason migration_reason) {
    if (link != creature.link && creature.task == Task::kTravelling) creature.give_up_tick = 0;
    creature.link = link;
    creature.migration_reason = migration_reason;
  };
  const CreatureGoal* goal = ecosystem_.goals.of(creature);
  if (goal != nullptr && kind.trips[here][goal->habitat]) {
    return take(here == goal->habitat ? kNoLink : kind.trips[here][goal->habitat]->link,
                MigrationReason::kGoal);
  }
  if (creature.migration_reason == MigrationReason::kGoal) take(kNoLink, MigrationReason::kGoal);
  if (creature.link != kNoLink || ecosystem_.habitat_of(slot).links.empty()) return;

  const bool threatened = creature.choice == life::HabitatChoice::kThreatened;
  // Only adults leave from hunger, and a mother who guards a brood does not.
  const bool free_to_go = vitals.drives.development >= kind.growth.maturity &&
                          creature.guards_until_s <= ecosystem_.now_s();
  if (life::leaves(creature.choice) && (threatened || free_to_go) &&
      creature.settled_s <= ecosystem_.now_s()) {
    Random random = ecosystem_.draw(slot, purpose("leaving"));
    if (random.unit() >= leaving_chance(creature, ecosystem_.habitat_of(slot))) return;
    take(link_to_leave_by(slot, random),
         threatened ? MigrationReason::kThreatened : MigrationReason::kShortOfFood);
  } else if ((creature.carries || ecosystem_.may_mate(slot, vitals.drives)) &&
             !ecosystem_.rules.can_spawn_in(kind, here)) {
    take(link_to_spawn(slot), MigrationReason::kToSpawn);
  }
}

void Brain::assess(Slot slot, const Vitals& vitals) {
  Creature& creature = ecosystem_.creatures[slot];
  const world::Species& kind = ecosystem_.species_of(slot);
  const Body& body = ecosystem_.bodies.of(slot);
  const double thought_s = kThinkTicks * ecosystem_.town.game_s_per_tick;
  const auto memory =
      static_cast<float>(std::clamp(2 * thought_s / kind.feeding.digestion_s, 0.05, 0.5));
  blend(creature.condition, std::min(2 * (1 - vitals.drives.appetite), 1.0F), memory);
  if (creature.is_under_way()) return;

  blend(creature.food_seen, sample_food(slot), memory);
  blend(creature.danger_seen, vitals.drives.fear, memory);
  creature.choice =
      life::judge_habitat(creature.food_seen, creature.danger_seen,
                          ecosystem_.habitat_of(slot).food.warning_share, kind.fearing.threat_line);
  choose_link(slot, vitals);
  if (body.aim == Aim::kSchool) look_for_school(slot);

  if (creature.guards_until_s > ecosystem_.now_s() && creature.nest.habitat == body.habitat &&
      is_at(creature.nest, ecosystem_.position(slot), kind)) {
    creature.guarded_s += static_cast<float>(thought_s);
  }
  if (creature.carries && kind.spawning.form == world::BroodForm::kEggs &&
      creature.brood.due_s <= ecosystem_.now_s()) {
    creature.carries = false;
  }
  const bool timed = creature.task != Task::kNone && creature.task != Task::kEndless &&
                     creature.task != Task::kAsked;
  if (timed && creature.give_up_tick <= ecosystem_.town.tick) {
    actions_.stop();
    creature.wake_tick = ecosystem_.town.tick;
  }
}

life::Urges Brain::urges_of(Slot slot) const {
  const Creature& creature = ecosystem_.creatures[slot];
  const world::Species& kind = ecosystem_.species_of(slot);
  const bool lays = kind.spawning.form == world::BroodForm::kEggs;
  const bool due = creature.carries && (lays || creature.brood.due_s <= ecosystem_.now_s());
  const bool leaving = creature.link != kNoLink;
  return {
      .fear = creature.drives.fear,
      .appetite = creature.drives.appetite,
      .in_meal = creature.in_meal,
      .may_mate = ecosystem_.may_mate(slot, creature.drives) && ecosystem_.nest_for(slot, false),
      .brood_due = due && ecosystem_.nest_for(slot, lays) &&
                   !(leaving && creature.migration_reason == MigrationReason::kGoal),
      .has_brood_to_guard = creature.guards_until_s > ecosystem_.now_s(),
      .leaving = leaving,
      // A threatened creature flees by leaving, so nothing interrupts its migration.
      .under_way = creature.is_under_way() ||
                   (leaving && creature.migration_reason == MigrationReason::kThreatened),
      .schools = kind.schools,
  };
}

void Brain::abort_tree(Slot slot) {
  if (std::exchange(ecosystem_.creatures[slot].has_tree, false))
    runner_.abort(ecosystem_.tree_of(slot));
  actions_.stop();
}

void Brain::stop_tree(Slot slot, std::vector<Effect>& effects) {
  actions_.act_for(slot, effects);
  runner_.set_time(ecosystem_.town.tick);
  abort_tree(slot);
}

// A held creature cannot feed, so it gets no hungrier.
proto::Tick Brain::wait_while_held(Slot slot) {
  const proto::Tick now = ecosystem_.town.tick;
  Creature& creature = ecosystem_.creatures[slot];
  if (creature.think_tick > now) return creature.think_tick;
  for (double* since_s : {&creature.full_s, &creature.meal_start_s}) {
    *since_s =
        std::min(*since_s + kThinkTicks * ecosystem_.town.game_s_per_tick, ecosystem_.now_s());
  }
  if (creature.task == Task::kGoing && creature.give_up_tick <= now) actions_.stop();
  return creature.think_tick = now + kThinkTicks;
}

void Brain::start_behaviour(Slot slot, life::Behaviour next) {
  Creature& creature = ecosystem_.creatures[slot];
  abort_tree(slot);
  creature.has_tree = true;
  creature.behaviour = next;
  const Town& town = ecosystem_.town;
  town.world.program.start(ecosystem_.template_of(slot), ecosystem_.tree_of(slot).state);
  creature.wake_tick = creature.behaviour_start_tick = town.tick;
  ecosystem_.bodies.of(slot).courts = next == life::Behaviour::kCourt;
  const life::Drives& drives = creature.drives;
  creature.remember({static_cast<std::uint32_t>(schedule::floor_divide(town.now().ms, 1000)), next,
                     percent(drives.appetite), percent(drives.libido), percent(drives.fear)});
  actions_.queue(Command::kShowBehaviour);
}

void Brain::tick_tree(Slot slot) {
  const behaviour::TickResult outcome = runner_.tick(ecosystem_.tree_of(slot));
  ecosystem_.creatures[slot].wake_tick = outcome.wake_tick;
  if (outcome.fault == behaviour::Fault::kNone) return;
  ecosystem_.creatures[slot].behaviour_start_tick = ecosystem_.town.tick;
  const behaviour::NodeInfo& node = ecosystem_.town.world.program.nodes()[outcome.fault_node];
  actions_.queue(Command::kReportFault,
                 fmt::format("{}:{}: {}", node.file, node.line, describe(outcome.fault)));
}

proto::Tick Brain::think(Slot slot, std::vector<Effect>& effects) {
  const proto::Tick now = ecosystem_.town.tick;
  Creature& creature = ecosystem_.creatures[slot];
  actions_.act_for(slot, effects);
  if (ecosystem_.bodies.of(slot).held) return wait_while_held(slot);
  runner_.set_time(now);
  const Vitals vitals = ecosystem_.vitals(slot);
  creature.drives = vitals.drives;
  if (creature.think_tick <= now) {
    const bool aged = ecosystem_.now_s() - creature.born_s >= creature.traits.lifespan_s;
    if (aged || vitals.meals_behind >= ecosystem_.species_of(slot).feeding.starves_after_meals) {
      actions_.queue(aged ? Command::kDieOfAge : Command::kStarve);
      return Alarms::kOff;
    }
    creature.think_tick = now + kThinkTicks;
    assess(slot, vitals);
  }
  const float followed_s = creature.has_tree
                               ? static_cast<float>(now - creature.behaviour_start_tick) * kTickS
                               : life::kCommitmentS;
  const life::Behaviour next = life::arbitrate(urges_of(slot), creature.behaviour, followed_s);
  if (next != creature.behaviour || !creature.has_tree) start_behaviour(slot, next);
  if (creature.wake_tick <= now) tick_tree(slot);
  return std::min(creature.think_tick, creature.wake_tick);
}

}  // namespace townsfolk::sim::creatures
