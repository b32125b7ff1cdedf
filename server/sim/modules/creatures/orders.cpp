#include "server/sim/modules/creatures/orders.h"

#include <fmt/core.h>

#include "townsfolk/v1/life.pb.h"
#include "townsfolk/v1/order.pb.h"

namespace townsfolk::sim::creatures {
namespace {

using proto::Outcome;
using enum Outcome::Refusal;

void change_food(Ecosystem& ecosystem, world::HabitatId habitat, const world::FoodChange& change) {
  const double before_kg = ecosystem.food.food_kg(habitat);
  ecosystem.food.change(habitat, change);
  if (!ecosystem.town.recording) return;
  const world::Habitat& place = ecosystem.rules.habitats[habitat];
  ecosystem.town.notes.push_back({.event = "food_changed",
                                  .position = place.volume.centre(),
                                  .fields = {{"habitat", place.name},
                                             {"from_kg", before_kg},
                                             {"to_kg", ecosystem.food.food_kg(habitat)}}});
}

Outcome handle_change_food(Ecosystem& ecosystem, const v1::ChangeFood& order) {
  const auto habitat = world::index_named(ecosystem.rules.habitats, order.habitat());
  if (!habitat)
    return {kNotFound, world::none_named("habitat", ecosystem.rules.habitats, order.habitat())};
  // A NaN fails these comparisons.
  if (order.has_add_kg() && std::abs(order.add_kg()) <= world::kFoodMaxKg) {
    change_food(ecosystem, *habitat, {order.add_kg()});
  } else if (order.has_set_share() && order.set_share() >= 0 && order.set_share() <= 1) {
    change_food(ecosystem, *habitat, {0, order.set_share()});
  } else {
    return {kBadValue, fmt::format("give add_kg, within {:g} either way, or set_share, from 0 to 1",
                                   world::kFoodMaxKg)};
  }
  return {};
}

// Gives the first moment after `from` with the time of day that `text` names.
std::optional<schedule::Moment> next_time(const std::string& text, schedule::Moment from,
                                          schedule::Sun sun) {
  const auto time = schedule::parse_time_of_day(text);
  if (!time) return std::nullopt;
  return schedule::Moment::on(
      from.day(), from.time_s() + world::seconds_until(from.time_s(), time->seconds(sun)));
}

Outcome read_times(const Town& town, const v1::SetCreatureGoal& order, CreatureGoal& goal) {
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

Outcome read_goal(const Ecosystem& ecosystem, const v1::SetCreatureGoal& order,
                  const world::Species& kind, CreatureGoal& goal) {
  goal.spawn = order.has_spawn_at();
  const std::string& name = goal.spawn ? order.spawn_at() : order.be_at();
  const auto habitat = world::index_named(ecosystem.rules.habitats, name);
  if (!habitat) return {kNotFound, world::none_named("habitat", ecosystem.rules.habitats, name)};
  if (!kind.lives_in(*habitat)) {
    return {kBadValue, fmt::format("{} does not live in {}; name a habitat of its 'lives_in'",
                                   world::quote(kind.name), world::quote(name))};
  }
  goal.habitat = *habitat;
  if (order.has_position()) {
    const world::Habitat& place = ecosystem.rules.habitats[*habitat];
    const glm::vec3 spot(order.position().x(), order.position().y(), order.position().z());
    // Height is ignored, since a point that is picked on a map has none.
    if (!goal.spawn || !std::isfinite(spot.y) ||
        !place.volume.contains({spot.x, place.volume.centre().y, spot.z})) {
      return {kBadValue,
              fmt::format("a position goes with spawn_at, and must lie in {}", world::quote(name))};
    }
    goal.spot = place.settle(ecosystem.town.mesh, spot).position;
  } else if (goal.spawn && !ecosystem.rules.can_spawn_in(kind, *habitat)) {
    return {kBadValue, fmt::format("{} has no spawning site for {}; give a position",
                                   world::quote(name), world::quote(kind.name))};
  }
  return read_times(ecosystem.town, order, goal);
}

Outcome handle_set_creature_goal(Ecosystem& ecosystem, const v1::SetCreatureGoal& order) {
  if (!order.has_species() && !order.has_npc_id()) {
    return {kBadValue, "say whose goal it is, with species or npc_id"};
  }
  const std::optional<Slot> slot =
      order.has_npc_id() ? ecosystem.find(order.npc_id()) : std::nullopt;
  if (order.has_npc_id() && ecosystem.town.roster.slot_of(order.npc_id())) {
    return {kBadValue, fmt::format("NPC {} is one of the townsfolk, and not a creature; give it "
                                   "set_goal or set_schedule",
                                   order.npc_id())};
  }
  if (order.has_npc_id() && !slot) {
    return {kNotFound, fmt::format("no creature has the id {}; it may have died", order.npc_id())};
  }
  const auto species = slot ? ecosystem.creatures[*slot].species
                            : world::index_named(ecosystem.rules.species, order.species());
  if (!species)
    return {kNotFound, world::none_named("species", ecosystem.rules.species, order.species())};

  std::optional<CreatureGoal> goal;
  if (order.has_be_at() || order.has_spawn_at()) {
    Outcome read = read_goal(ecosystem, order, ecosystem.rules.species[*species], goal.emplace());
    if (read.refusal != kNone) return read;
  }
  if (!slot) {
    ecosystem.goals.set(*species, goal);
  } else if (!ecosystem.goals.set(ecosystem.creatures[*slot], goal)) {
    return {kNotNow, fmt::format("{} creatures have goals of their own already; give this one to "
                                 "the species",
                                 kOwnGoalsMax)};
  }
  return {};
}

}  // namespace

void add_orders(Ecosystem& ecosystem, OrderHandlers& orders) {
  orders.add("change_food", [&ecosystem](const proto::Order& order) {
    return handle_change_food(ecosystem, order.message->change_food());
  });
  orders.add("set_creature_goal", [&ecosystem](const proto::Order& order) {
    return handle_set_creature_goal(ecosystem, order.message->set_creature_goal());
  });
}

void make_timed_food_changes(Ecosystem& ecosystem) {
  const schedule::Moment now = ecosystem.town.now();
  const schedule::Moment last = ecosystem.food.changed_until.value_or(now);
  for (std::size_t id = 0; id < ecosystem.rules.habitats.size(); ++id) {
    for (const world::TimedFoodChange& timed : ecosystem.rules.habitats[id].food.changes) {
      schedule::Moment at = schedule::Moment::on(timed.day.value_or(now.day()), timed.time_s);
      if (!timed.day && at > now) at.ms -= schedule::kMsPerDay;
      if (last < at && at <= now) change_food(ecosystem, id, timed.change);
    }
  }
  // A small step back of the calendar must not repeat a change.
  ecosystem.food.changed_until = std::max(last, now);
}

}  // namespace townsfolk::sim::creatures
