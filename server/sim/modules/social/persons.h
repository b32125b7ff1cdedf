#pragma once

#include <vector>

#include "server/sim/modules/social/social.pb.h"
#include "server/sim/town/town.h"

namespace townsfolk::sim {

// How the walk stands on which a module has sent an NPC. Saves hold these numbers.
enum class WalkState : std::uint8_t { kNotSent, kUnderWay, kArrived, kNoWay };

inline Person person_of(const Town& town, Slot npc) { return Person::npc(town.roster.id_of(npc)); }

// Gives nothing for a player, and for an NPC that does not live here.
inline std::optional<Slot> slot_of(const Town& town, Person person) {
  return person.is_npc() ? town.roster.slot_of(person.id) : std::nullopt;
}

// For `explain`.
std::string name_of(const Town& town, Person person);
// Adds a line to the trace. A player's has the field `avatar`.
void note_of(Town& town, Person person, std::string_view event, std::vector<Note::Field> fields);
void save_person(Person person, saved::Someone& out);
Person load_person(const saved::Someone& in);

}  // namespace townsfolk::sim
