#include "server/sim/activity/obstacles.h"

#include <fmt/format.h>

namespace townsfolk::sim {

bool may_reach_place(const Town& town, Slot npc, PlaceId place) {
  return town.crowd.may_reach(npc, town.position(npc), town.world.places[place].ground,
                              town.world.kind_of(place).arrival_m());
}

std::optional<Reservations::PlaceSlot> slot_in_reach(const Town& town, Reservations& reservations,
                                                     Slot npc, PlaceId place) {
  const nav::GroundPoint from = town.position(npc);
  return reservations.nearest_free_slot(place, from.position, [&](const nav::GroundPoint& slot) {
    return !town.crowd.has_own_ground(npc) || town.crowd.may_reach(npc, from, slot);
  });
}

std::optional<std::size_t> gate_before(const Town& town, Slot npc, PlaceId place) {
  const world::PlaceKind& kind = town.world.kind_of(place);
  std::optional<std::size_t> gate =
      town.crowd.gate_in_the_way(npc, town.world.places[place].ground, kind.arrival_m());
  for (std::size_t point = 0; point < kind.route.size() && !gate; ++point) {
    gate = town.crowd.gate_in_the_way(npc, kind.route[point]);
  }
  return gate;
}

std::string describe_obstacle(const Town& town, Slot npc, PlaceId place) {
  if (const std::optional<std::size_t> gate = gate_before(town, npc, place)) {
    return fmt::format(", because the gate {} is shut", town.world.gates[*gate].name);
  }
  const float radius_m = town.roster.group_of(npc).radius_m;
  if (radius_m <= nav::kBodyRadiusM) return "";
  const nav::GroundPoint& ground = town.world.places[place].ground;
  nav::Router::Scratch scratch;
  nav::Route route;
  town.crowd.find_open_route(npc, {ground, town.world.kind_of(place).arrival_m()}, scratch, route);
  if (route.found || !town.world.router->find(town.position(npc), ground).found) return "";
  return fmt::format(", because a body with a radius of {:g} m does not fit", radius_m);
}

}  // namespace townsfolk::sim
