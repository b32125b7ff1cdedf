#include "server/sim/modules/social/persons.h"

#include <fmt/core.h>

namespace townsfolk::sim {

std::string name_of(const Town& town, Person person) {
  if (person.is_avatar()) return "a player";
  const std::optional<Slot> npc = slot_of(town, person);
  std::string name = npc ? town.roster.name_of(*npc) : "";
  return name.empty() ? fmt::format("NPC {}", person.id) : name;
}

void note_of(Town& town, Person person, std::string_view event, std::vector<Note::Field> fields) {
  if (person.is_avatar()) fields.push_back({"avatar", static_cast<double>(person.id)});
  town.note(slot_of(town, person).value_or(kNoSlot), event, std::move(fields));
}

void save_person(Person person, saved::Someone& out) {
  if (person.is_npc()) out.set_npc(person.id);
  if (person.is_avatar()) out.set_avatar(person.id);
}

Person load_person(const saved::Someone& in) {
  if (in.has_npc()) return Person::npc(in.npc());
  return in.has_avatar() ? Person::avatar(in.avatar()) : Person();
}

}  // namespace townsfolk::sim
