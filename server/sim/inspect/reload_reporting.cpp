#include "server/sim/inspect/reload_reporting.h"

#include <fmt/core.h>

#include <set>

#include "cognition/behaviour/code.h"
#include "server/world/rules/life_rules.h"

namespace townsfolk::sim {
namespace {

// Counts things of one kind, and keeps a few of their names.
class NamedTally {
 public:
  void add(std::string_view name) {
    ++count_;
    if (names_.size() <= kNamesMax) names_.insert(name);
  }
  std::uint32_t count() const { return count_; }

  void tell(std::string_view verb, std::string_view noun, std::vector<std::string>& lines) const {
    if (count_ == 0) return;
    std::string line = fmt::format("{} {} {}{}:", verb, count_, noun, count_ == 1 ? "" : "s");
    std::size_t told = 0;
    for (const std::string_view name : names_) {
      line += told == 0 ? " " : ", ";
      line += told++ < kNamesMax ? name : "...";
    }
    lines.push_back(std::move(line));
  }

 private:
  static constexpr std::size_t kNamesMax = 8;

  std::uint32_t count_ = 0;
  std::set<std::string_view> names_;
};

using NameSet = std::set<std::string_view>;

NameSet place_names_of(const world::World& world) {
  NameSet names;
  for (const world::Place& place : world.places) names.insert(place.name);
  return names;
}

NameSet attribute_names_of(const world::World& world) {
  NameSet names;
  for (const auto& [name, slot] : world.program.code().attributes) names.insert(name);
  return names;
}

void tell_difference(std::string_view noun, const NameSet& before, const NameSet& now,
                     std::vector<std::string>& lines) {
  const auto only_in = [](const NameSet& these, const NameSet& others) {
    NamedTally tally;
    for (const std::string_view name : these) {
      if (!others.contains(name)) tally.add(name);
    }
    return tally;
  };
  only_in(now, before).tell("added", noun, lines);
  only_in(before, now).tell("dropped", noun, lines);
}

void tell_dropped_species(const world::World& old, const world::World& now,
                          std::vector<std::string>& lines) {
  if (!old.life) return;
  for (const world::Species& kind : old.life->species) {
    const auto same = now.life ? world::index_named(now.life->species, kind.name) : std::nullopt;
    if (!same) {
      lines.push_back("dropped the creatures of the species " + kind.name);
    } else if (const std::uint32_t cap = now.life->species[*same].cap; cap < kind.cap) {
      lines.push_back(fmt::format("dropped any creatures of the species {} beyond the first {}",
                                  kind.name, cap));
    }
  }
}

}  // namespace

ReloadReport report_reload(const Town& previous, const Town& town) {
  NamedTally added;
  for (const Slot npc : town.roster.living()) {
    if (!previous.roster.slot_of(town.roster.id_of(npc)))
      added.add(town.world.roles[town.roster.group_of(npc).role]);
  }
  NamedTally dropped;
  for (const Slot former : previous.roster.living()) {
    if (town.roster.slot_of(previous.roster.id_of(former))) continue;
    dropped.add(previous.world.roles[previous.roster.group_of(former).role]);
  }
  ReloadReport reload_report{.kept = town.roster.living_count() - added.count(),
                             .added = added.count(),
                             .dropped = dropped.count()};
  added.tell("added", "NPC", reload_report.lines);
  dropped.tell("dropped", "NPC", reload_report.lines);
  const world::World& old = previous.world;
  const world::World& now = town.world;
  tell_dropped_species(old, now, reload_report.lines);
  tell_difference("place", place_names_of(old), place_names_of(now), reload_report.lines);
  tell_difference("attribute", attribute_names_of(old), attribute_names_of(now),
                  reload_report.lines);
  tell_difference("template", {old.templates.begin(), old.templates.end()},
                  {now.templates.begin(), now.templates.end()}, reload_report.lines);
  return reload_report;
}

void add_recovery(const Town& town, std::span<const Slot> returned, const world::Recovery& recovery,
                  ReloadReport& reload_report) {
  NamedTally npcs;
  for (const Slot npc : returned) npcs.add(town.world.roles[town.roster.group_of(npc).role]);
  npcs.tell("brought back", "NPC", reload_report.lines);
  reload_report.returned += npcs.count();
  NamedTally attributes;
  for (const std::string& name : recovery.attributes) attributes.add(name);
  attributes.tell("brought back the values of", "attribute", reload_report.lines);
  for (const auto& [species, kept] : recovery.species_kept) {
    reload_report.lines.push_back("brought back the creatures of the species " + species);
  }
  if (!recovery.minds.empty())
    reload_report.lines.emplace_back("brought back the minds that were dropped");
}

}  // namespace townsfolk::sim
