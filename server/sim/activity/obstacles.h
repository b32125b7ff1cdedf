#pragma once

#include <optional>
#include <string>

#include "server/sim/places/reservations.h"
#include "server/sim/town/town.h"

// What keeps an NPC from a place.
namespace townsfolk::sim {

// False means that a walk there would find no way.
bool may_reach_place(const Town& town, Slot npc, PlaceId place);

// Gives the nearest free slot of the place that the NPC can walk to.
std::optional<Reservations::PlaceSlot> slot_in_reach(const Town& town, Reservations& reservations,
                                                     Slot npc, PlaceId place);

// Gives the shut gate that keeps the NPC from the place, or from a point of the place's route.
std::optional<std::size_t> gate_before(const Town& town, Slot npc, PlaceId place);

// Gives a clause such as ", because the gate west is shut", or an empty text if no cause is known.
std::string describe_obstacle(const Town& town, Slot npc, PlaceId place);

}  // namespace townsfolk::sim
