#include "server/sim/modules/creatures/thinker.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace townsfolk::sim::fauna {
namespace {

constexpr std::uint32_t kCompanionsPerRow = 4;

// For each thought of one who would leave. A school leaves by degrees, and the slower the slighter
// the shortage, so that it may stop when there is enough for the rest.
float leaving_chance(const Creature& creature, const world::Habitat& habitat) {
  if (creature.choice == life::HabitatChoice::kThreatened) return 0.2F;
  return 0.01F + 0.06F * (1 - creature.food_seen / habitat.food.warning_share);
}

void blend(float& mean, float sample, float share) { mean += share * (sample - mean); }

std::uint8_t hundredths(float share) {
  return static_cast<std::uint8_t>(proto::round_to_int(share * 100));
}

}  // namespace

Thinker::Thinker(Wildlife& wildlife)
    : life_(wildlife),
      instincts_(wildlife),
      runner_(wildlife.town.world.program, instincts_, wildlife.town.world.seed) {}

float Thinker::sample_food(Slot slot) {
  Creature& creature = life_.creatures[slot];
  const world::Species& kind = life_.kind_of(slot);
  // Prey come in schools, so a hunter that is sated does not take a gap for a famine.
  const float prey = kind.hunts() ? std::max(0.5F * static_cast<float>(creature.prey_seen),
                                             1 - creature.drives.appetite)
                                  : 0;
  if (!kind.feeding.grazes) return prey;
  if (creature.task != Task::kGrazing) {
    const int tile = Pastures::tile_of(life_.habitat_of(slot), life_.position(slot));
    if (!life_.habitat_of(slot).tile_points[tile]) return creature.food_seen;
    return std::max(prey, life_.pastures.fullness(life_.bodies.of(slot).habitat, tile));
  }
  const FoodSighting food = look_for_food(life_, slot);
  instincts_.ask(Deed::Kind::kGraze);
  if (food.better || food.fullness == 0) creature.give_up_tick = 0;
  return std::max(prey, food.fullness);
}

void Thinker::look_for_company(Slot slot) {
  Body& body = life_.bodies.of(slot);
  body.led = false;
  if (!body.lonely) return;
  glm::vec3 sum(0);
  float count = 0;
  life_.kin.for_each_near(body.species, Kin::Among::kAll, life_.position(slot), kCompanionsPerRow,
                          body.id + life_.town.tick / kThinkTicks, [&](const Kin::Sighting& other) {
                            if (other.who.id == body.id || !life_.perceives(body, other.position))
                              return;
                            sum += other.position;
                            ++count;
                          });
  if (count == 0) return;
  body.led = true;
  // They were seen up to a second ago, and go its way if they go any.
  body.point = sum / count + body.velocity_m_s;
}

// Not back where it came from, nor out of the world, while there is another way.
std::uint8_t Thinker::link_to_leave_by(Slot slot, Random& random) const {
  const std::vector<world::HabitatLink>& links = life_.habitat_of(slot).links;
  // Some never leave the world, so that a bad spell need not be the end of a population.
  constexpr float kResidentShare = 0.3F;
  const bool resident =
      Random(life_.town.world.seed, life_.creatures[slot].id, purpose("resident")).unit() <
      kResidentShare;
  std::uint8_t best = kNoLink;
  float best_appeal = 0;
  for (std::size_t link = 0; link < links.size(); ++link) {
    const world::HabitatId to = links[link].to;
    if (to == world::kOutside ? resident : !life_.kind_of(slot).lives_in(to)) continue;
    float appeal = to == world::kOutside ? 2 : 3;
    if (to == life_.creatures[slot].came_from) appeal = 1;
    appeal += random.unit();
    if (appeal <= best_appeal) continue;
    best_appeal = appeal;
    best = static_cast<std::uint8_t>(link);
  }
  return best;
}

std::uint8_t Thinker::link_to_spawn(Slot slot) const {
  const world::Species& kind = life_.kind_of(slot);
  std::optional<world::Trip> best;
  for (const world::HabitatId habitat : kind.range) {
    const std::optional<world::Trip>& trip = kind.trips[life_.bodies.of(slot).habitat][habitat];
    if (!trip || !life_.rules.can_spawn_in(kind, habitat)) continue;
    if (!best || trip->length_m < best->length_m) best = trip;
  }
  return best ? best->link : kNoLink;
}

void Thinker::choose_link(Slot slot, const Vitals& vitals) {
  Creature& creature = life_.creatures[slot];
  const world::Species& kind = life_.kind_of(slot);
  const world::HabitatId here = life_.bodies.of(slot).habitat;
  const auto take = [&](std::uint8_t link, Motive motive) {
    if (link != creature.link && creature.task == Task::kTravelling) creature.give_up_tick = 0;
    creature.link = link;
    creature.motive = motive;
  };
  const Goal* goal = life_.goals.of(creature);
  if (goal != nullptr && kind.trips[here][goal->habitat]) {
    return take(here == goal->habitat ? kNoLink : kind.trips[here][goal->habitat]->link,
                Motive::kGoal);
  }
  if (creature.motive == Motive::kGoal) take(kNoLink, Motive::kGoal);
  if (creature.link != kNoLink || life_.habitat_of(slot).links.empty()) return;

  const bool threatened = creature.choice == life::HabitatChoice::kThreatened;
  // Hunger moves only adults, and not a mother from her brood.
  const bool free_to_go =
      vitals.drives.development >= kind.growth.maturity && creature.guards_until_s <= life_.now_s();
  if (life::leaves(creature.choice) && (threatened || free_to_go) &&
      creature.settled_s <= life_.now_s()) {
    Random random = life_.draw(slot, purpose("leaving"));
    if (random.unit() >= leaving_chance(creature, life_.habitat_of(slot))) return;
    take(link_to_leave_by(slot, random), threatened ? Motive::kThreatened : Motive::kShortOfFood);
  } else if ((creature.carries || life_.may_mate(slot, vitals.drives)) &&
             !life_.rules.can_spawn_in(kind, here)) {
    take(link_to_spawn(slot), Motive::kToSpawn);
  }
}

void Thinker::take_stock(Slot slot, const Vitals& vitals) {
  Creature& creature = life_.creatures[slot];
  const world::Species& kind = life_.kind_of(slot);
  const Body& body = life_.bodies.of(slot);
  const double thought_s = kThinkTicks * life_.town.game_s_per_tick;
  const auto memory =
      static_cast<float>(std::clamp(2 * thought_s / kind.feeding.digestion_s, 0.05, 0.5));
  blend(creature.condition, std::min(2 * (1 - vitals.drives.appetite), 1.0F), memory);
  if (creature.is_under_way()) return;

  blend(creature.food_seen, sample_food(slot), memory);
  blend(creature.danger_seen, vitals.drives.fear, memory);
  creature.choice =
      life::judge_habitat(creature.food_seen, creature.danger_seen,
                          life_.habitat_of(slot).food.warning_share, kind.fearing.threat_line);
  choose_link(slot, vitals);
  if (body.aim == Aim::kSchool) look_for_company(slot);

  if (creature.guards_until_s > life_.now_s() && creature.nest.habitat == body.habitat &&
      is_at(creature.nest, life_.position(slot), kind)) {
    creature.guarded_s += static_cast<float>(thought_s);
  }
  if (creature.carries && kind.spawning.form == world::BroodForm::kEggs &&
      creature.brood.due_s <= life_.now_s()) {
    creature.carries = false;
  }
  const bool timed = creature.task != Task::kNone && creature.task != Task::kEndless &&
                     creature.task != Task::kAsked;
  if (timed && creature.give_up_tick <= life_.town.tick) {
    instincts_.stop();
    creature.tree_tick = life_.town.tick;
  }
}

life::Urges Thinker::urges_of(Slot slot) const {
  const Creature& creature = life_.creatures[slot];
  const world::Species& kind = life_.kind_of(slot);
  const bool lays = kind.spawning.form == world::BroodForm::kEggs;
  const bool due = creature.carries && (lays || creature.brood.due_s <= life_.now_s());
  const bool leaving = creature.link != kNoLink;
  return {
      .fear = creature.drives.fear,
      .appetite = creature.drives.appetite,
      .in_meal = creature.in_meal,
      .may_mate = life_.may_mate(slot, creature.drives) && life_.nest_for(slot, false),
      .brood_due =
          due && life_.nest_for(slot, lays) && !(leaving && creature.motive == Motive::kGoal),
      .has_brood_to_guard = creature.guards_until_s > life_.now_s(),
      .leaving = leaving,
      // For one that is driven out, to leave is to flee.
      .under_way = creature.is_under_way() || (leaving && creature.motive == Motive::kThreatened),
      .schools = kind.schools,
  };
}

void Thinker::abort_tree(Slot slot) {
  if (std::exchange(life_.creatures[slot].has_tree, false)) runner_.abort(life_.tree_of(slot));
  instincts_.stop();
}

void Thinker::stop_tree(Slot slot, std::vector<Deed>& deeds) {
  instincts_.act_for(slot, deeds);
  runner_.set_time(life_.town.tick);
  abort_tree(slot);
}

// A held creature cannot feed, so it gets no hungrier.
proto::Tick Thinker::wait_while_held(Slot slot) {
  const proto::Tick now = life_.town.tick;
  Creature& creature = life_.creatures[slot];
  if (creature.think_tick > now) return creature.think_tick;
  for (double* since_s : {&creature.full_s, &creature.meal_start_s}) {
    *since_s = std::min(*since_s + kThinkTicks * life_.town.game_s_per_tick, life_.now_s());
  }
  if (creature.task == Task::kGoing && creature.give_up_tick <= now) instincts_.stop();
  return creature.think_tick = now + kThinkTicks;
}

void Thinker::turn_to(Slot slot, life::Behaviour next) {
  Creature& creature = life_.creatures[slot];
  abort_tree(slot);
  creature.has_tree = true;
  creature.behaviour = next;
  const behaviour::Invocation& use = life_.kind_of(slot).templates.at(static_cast<int>(next));
  life_.town.world.program.start(use, life_.tree_of(slot).state);
  creature.tree_tick = life_.town.tick;
  creature.doing = {world::activity_id(use.tree), 0, life_.town.tick};
  life_.bodies.of(slot).courts = next == life::Behaviour::kCourt;
  life_.bodies.of(slot).expresses = false;

  const life::Drives& drives = creature.drives;
  std::shift_left(creature.turns.begin(), creature.turns.end(), 1);
  creature.turns.back() = {
      static_cast<std::uint32_t>(schedule::floor_divide(life_.town.now().ms, 1000)), next,
      hundredths(drives.appetite), hundredths(drives.libido), hundredths(drives.fear)};
  ++creature.turn_count;
  instincts_.ask(Deed::Kind::kTurn);
}

void Thinker::tick_tree(Slot slot) {
  const behaviour::Outcome outcome = runner_.tick(life_.tree_of(slot));
  life_.creatures[slot].tree_tick = outcome.wake_tick;
  if (outcome.fault == behaviour::Fault::kNone) return;
  life_.creatures[slot].doing = {0, 0, life_.town.tick, life_.creatures[slot].doing.feeling};
  instincts_.ask(Deed::Kind::kShow);
  const behaviour::NodeInfo& node = life_.town.world.program.nodes()[outcome.fault_node];
  instincts_.ask(Deed::Kind::kFault,
                 fmt::format("{}:{}: {}", node.file, node.line, describe(outcome.fault)));
}

proto::Tick Thinker::think(Slot slot, std::vector<Deed>& deeds) {
  const proto::Tick now = life_.town.tick;
  Creature& creature = life_.creatures[slot];
  instincts_.act_for(slot, deeds);
  if (life_.bodies.of(slot).held) return wait_while_held(slot);
  runner_.set_time(now);
  const Vitals vitals = life_.vitals(slot);
  creature.drives = vitals.drives;
  if (creature.think_tick <= now) {
    const bool aged = life_.now_s() - creature.born_s >= creature.traits.lifespan_s;
    if (aged || vitals.meals_behind >= life_.kind_of(slot).feeding.starves_after_meals) {
      instincts_.ask(aged ? Deed::Kind::kDieOfAge : Deed::Kind::kStarve);
      return Alarms::kOff;
    }
    creature.think_tick = now + kThinkTicks;
    take_stock(slot, vitals);
  }
  const float held_s = creature.has_tree
                           ? static_cast<float>(now - creature.doing.activity_start) * kTickS
                           : life::kCommitmentS;
  const life::Behaviour next = life::arbitrate(urges_of(slot), creature.behaviour, held_s);
  if (next != creature.behaviour || !creature.has_tree) turn_to(slot, next);
  if (creature.tree_tick <= now) tick_tree(slot);
  return std::min(creature.think_tick, creature.tree_tick);
}

}  // namespace townsfolk::sim::fauna
