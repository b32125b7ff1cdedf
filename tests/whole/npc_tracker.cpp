#include "tests/whole/npc_tracker.h"

#include <fmt/core.h>

#include "tests/whole/wire.h"

namespace townsfolk::whole {

// However the file was edited, the nth NPC of an entry always has the same id.
void NpcTracker::check_ids(const world::World& world) {
  std::map<std::string, std::size_t> counts;
  for (const world::NpcId id : world.living_npcs()) {
    const world::Group& group = world.group_of(id);
    const std::string entry = world.roles[group.role] + ' ' + world.schedules[group.schedule].name;
    std::vector<proto::NpcId>& ids = ids_by_entry_[entry];
    const std::size_t number = counts[entry]++;
    if (number == ids.size()) ids.push_back(id);
    if (ids[number] != id) {
      demand(false,
             fmt::format("NPC {} has taken the place of {} in '{}'", id, ids[number], entry));
    }
  }
}

void NpcTracker::check_person(const sim::NpcRecord& npc) {
  Person now{fmt::format("{} '{}' {}", npc.role, npc.name, npc.home)};
  for (const auto& [kind, name, value] : npc.attributes) {
    if (kind == "trait") now.identity += ' ' + std::to_string(std::get<double>(value));
    if (name == "mark") now.mark = std::get<double>(value);
  }
  Person& known = people_.try_emplace(npc.id, now).first->second;
  if (removed_.contains(npc.id) || known.identity != now.identity || now.mark < known.mark) {
    demand(false, fmt::format("NPC {} was {}{} with mark {}, and is {} with mark {}", npc.id,
                              removed_.contains(npc.id) ? "removed, " : "", known.identity,
                              known.mark, now.identity, now.mark));
  }
  returns_ += known.present ? 0 : 1;
  known = std::move(now);
}

void NpcTracker::inspect(const sim::Simulation& town, const WasOrderedOut& was_ordered_out) {
  const world::World& world = town.world();
  check_ids(world);
  std::set<proto::NpcId> living;
  town.visit_records([&](const sim::NpcRecord& npc) {
    if (npc.creature) return;
    living.insert(npc.id);
    check_person(npc);
  });
  for (auto& [id, person] : people_) {
    person.present = living.contains(id);
    if (person.present || !world.is_living(id) || !removed_.insert(id).second) continue;
    demand(was_ordered_out(id), fmt::format("NPC {} is in the world file, and is lost", id));
  }
}

}  // namespace townsfolk::whole
