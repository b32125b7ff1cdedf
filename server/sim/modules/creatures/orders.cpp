#include "server/sim/modules/creatures/orders.h"

#include <fmt/core.h>

#include "townsfolk/v1/life.pb.h"
#include "townsfolk/v1/order.pb.h"

namespace townsfolk::sim::fauna {
namespace {

using proto::Outcome;
using enum Outcome::Refusal;

Outcome obey_food(Wildlife& wildlife, const v1::ChangeFood& order) {
  const auto habitat = world::index_named(wildlife.rules.habitats, order.habitat());
  if (!habitat)
    return {kNotFound, world::none_named("habitat", wildlife.rules.habitats, order.habitat())};
  // Written so that a NaN fails.
  if (order.has_add_kg() && std::abs(order.add_kg()) <= world::kFoodMaxKg) {
    change_food(wildlife, *habitat, {order.add_kg()});
  } else if (order.has_set_share() && order.set_share() >= 0 && order.set_share() <= 1) {
    change_food(wildlife, *habitat, {0, order.set_share()});
  } else {
    return {kBadValue, fmt::format("give add_kg, within {:g} either way, or set_share, from 0 to 1",
                                   world::kFoodMaxKg)};
  }
  return {};
}

// The next time after `from` that the clock reads so.
std::optional<schedule::Moment> next_time(const std::string& text, schedule::Moment from,
                                          schedule::Sun sun) {
  const auto time = schedule::parse_time_of_day(text);
  if (!time) return std::nullopt;
  return schedule::Moment::on(
      from.day(), from.time_s() + world::seconds_until(from.time_s(), time->seconds(sun)));
}

Outcome read_times(const Town& town, const v1::SetCreatureGoal& order, Goal& goal) {
  const schedule::Sun sun = town.world.clock.sun;
  const auto by = order.by().empty() ? town.now() : next_time(order.by(), town.now(), sun);
  const schedule::Moment start = by.value_or(town.now());
  const auto until = order.until().empty()
                         ? schedule::Moment{start.ms + std::int64_t{world::kGoalHoldsS} * 1000}
                         : next_time(order.until(), start, sun);
  if (!by || !until) {
    return {kBadValue, fmt::format("{} is not a time of day; write it like {}",
                                   world::quote(by ? order.until() : order.by()),
                                   schedule::kTimeOfDayExamples)};
  }
  goal.by = *by;
  goal.until = *until;
  return {};
}

Outcome read_goal(const Wildlife& wildlife, const v1::SetCreatureGoal& order,
                  const world::Species& kind, Goal& goal) {
  goal.spawn = order.has_spawn_at();
  const std::string& name = goal.spawn ? order.spawn_at() : order.be_at();
  const auto habitat = world::index_named(wildlife.rules.habitats, name);
  if (!habitat) return {kNotFound, world::none_named("habitat", wildlife.rules.habitats, name)};
  if (!kind.lives_in(*habitat)) {
    return {kBadValue, fmt::format("{} does not live in {}; name a habitat of its 'lives_in'",
                                   world::quote(kind.name), world::quote(name))};
  }
  goal.habitat = *habitat;
  if (order.has_position()) {
    const world::Habitat& place = wildlife.rules.habitats[*habitat];
    const glm::vec3 spot(order.position().x(), order.position().y(), order.position().z());
    // A point on a map has no height of its own, so any will do.
    if (!goal.spawn || !std::isfinite(spot.y) ||
        !place.volume.contains({spot.x, place.volume.centre().y, spot.z})) {
      return {kBadValue,
              fmt::format("a position goes with spawn_at, and must lie in {}", world::quote(name))};
    }
    goal.spot = place.settle(wildlife.town.mesh, spot).position;
  } else if (goal.spawn && !wildlife.rules.can_spawn_in(kind, *habitat)) {
    return {kBadValue, fmt::format("{} has no spawning site for {}; give a position",
                                   world::quote(name), world::quote(kind.name))};
  }
  return read_times(wildlife.town, order, goal);
}

Outcome obey_goal(Wildlife& wildlife, const v1::SetCreatureGoal& order) {
  if (!order.has_species() && !order.has_npc_id()) {
    return {kBadValue, "say whose goal it is, with species or npc_id"};
  }
  const std::optional<Slot> slot =
      order.has_npc_id() ? wildlife.find(order.npc_id()) : std::nullopt;
  if (order.has_npc_id() && wildlife.town.roster.slot_of(order.npc_id())) {
    return {kBadValue, fmt::format("NPC {} is one of the townsfolk, and not a creature; give it "
                                   "set_goal or set_schedule",
                                   order.npc_id())};
  }
  if (order.has_npc_id() && !slot) {
    return {kNotFound, fmt::format("no creature has the id {}; it may have died", order.npc_id())};
  }
  const auto species = slot ? wildlife.creatures[*slot].species
                            : world::index_named(wildlife.rules.species, order.species());
  if (!species)
    return {kNotFound, world::none_named("species", wildlife.rules.species, order.species())};

  std::optional<Goal> goal;
  if (order.has_be_at() || order.has_spawn_at()) {
    Outcome read = read_goal(wildlife, order, wildlife.rules.species[*species], goal.emplace());
    if (read.refusal != kNone) return read;
  }
  if (!slot) {
    wildlife.goals.set(*species, goal);
  } else if (!wildlife.goals.set(wildlife.creatures[*slot], goal)) {
    return {kNotNow, fmt::format("{} creatures have goals of their own already; give this one to "
                                 "the species",
                                 kOwnGoalsMax)};
  }
  return {};
}

}  // namespace

std::optional<Outcome> obey_order(Wildlife& wildlife, const v1::Order& order) {
  if (order.has_change_food()) return obey_food(wildlife, order.change_food());
  if (order.has_set_creature_goal()) return obey_goal(wildlife, order.set_creature_goal());
  return std::nullopt;
}

void change_food(Wildlife& wildlife, world::HabitatId habitat, const world::FoodChange& change) {
  const double before_kg = wildlife.pastures.food_kg(habitat);
  wildlife.pastures.change(habitat, change);
  if (!wildlife.town.recording) return;
  const world::Habitat& place = wildlife.rules.habitats[habitat];
  wildlife.town.notes.push_back({.event = "food_changed",
                                 .position = place.volume.centre(),
                                 .fields = {{"habitat", place.name},
                                            {"from_kg", before_kg},
                                            {"to_kg", wildlife.pastures.food_kg(habitat)}}});
}

}  // namespace townsfolk::sim::fauna
