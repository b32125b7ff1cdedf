#include "tools/cli/output/creature_output.h"

#include <fmt/core.h>

#include <cmath>

#include "cognition/schedule/time_text.h"
#include "townsfolk/v1/life.pb.h"

namespace townsfolk::cli {

Json census_json(const v1::Census& census) {
  Json result = {{"species", Json::array()}, {"habitats", Json::array()}};
  for (const auto& kind : census.species()) {
    result["species"].push_back({{"name", kind.name()},
                                 {"population", kind.population()},
                                 {"cap", kind.cap()},
                                 {"eggs", kind.eggs()},
                                 {"generation", kind.generation()},
                                 {"born", kind.born()},
                                 {"died_of_age", kind.died_of_age()},
                                 {"starved", kind.starved()},
                                 {"eaten", kind.eaten()},
                                 {"emigrated", kind.emigrated()},
                                 {"migrations", kind.migrations()},
                                 {"capped", kind.capped()}});
  }
  for (const auto& habitat : census.habitats()) {
    Json populations = Json::object();
    for (int i = 0; i < habitat.populations_size(); ++i) {
      populations[census.species(i).name()] = habitat.populations(i);
    }
    result["habitats"].push_back({{"name", habitat.name()},
                                  {"food_kg", habitat.food_kg()},
                                  {"food_warning_kg", habitat.food_warning_kg()},
                                  {"food_capacity_kg", habitat.food_capacity_kg()},
                                  {"populations", populations}});
  }
  const v1::Census::Ledger& ledger = census.ledger();
  result["ledger_kg"] = {{"food", ledger.food()},
                         {"bodies", ledger.bodies()},
                         {"first_food", ledger.first_food()},
                         {"first_bodies", ledger.first_bodies()},
                         {"regrown", ledger.regrown()},
                         {"added", ledger.added()},
                         {"removed", ledger.removed()},
                         {"grazed", ledger.grazed()},
                         {"burnt", ledger.burnt()},
                         {"returned", ledger.returned()},
                         {"emigrated", ledger.emigrated()}};
  return result;
}

Json creature_json(const v1::CreatureView& creature) {
  return {{"habitat", creature.habitat()},
          {"behaviour", creature.behaviour()},
          {"female", creature.female()},
          {"stage", creature.stage()},
          {"generation", creature.generation()},
          {"age_s", creature.age_s()},
          {"lifespan_s", creature.lifespan_s()},
          {"length_m", creature.length_m()},
          {"weight_kg", creature.weight_kg()},
          {"development", creature.development()},
          {"appetite", creature.appetite()},
          {"libido", creature.libido()},
          {"fear", creature.fear()},
          {"food_seen", creature.food_seen()},
          {"danger_seen", creature.danger_seen()},
          {"habitat_choice", creature.habitat_choice()},
          {"carries_brood", creature.carries_brood()},
          {"goal", creature.goal()}};
}

std::vector<std::string> creature_lines(const v1::CreatureView& creature) {
  const auto minutes = [](double seconds) {
    return schedule::format_duration(60 * std::round(seconds / 60));
  };
  std::vector<std::string> lines = {
      "",
      "Life",
      fmt::format("  {} {}{}, of generation {}", creature.stage(),
                  creature.female() ? "female" : "male",
                  creature.carries_brood() ? " with a brood" : "", creature.generation()),
      fmt::format("  aged {} of {}, {:.2f} m, {:.3g} kg", minutes(creature.age_s()),
                  minutes(creature.lifespan_s()), creature.length_m(), creature.weight_kg()),
      fmt::format("  development {:.2f}, appetite {:.2f}, libido {:.2f}, fear {:.2f}",
                  creature.development(), creature.appetite(), creature.libido(), creature.fear()),
      fmt::format("  has seen food {:.2f} and danger {:.2f}: {}", creature.food_seen(),
                  creature.danger_seen(), creature.habitat_choice())};
  if (!creature.goal().empty()) lines.push_back("  goal: " + creature.goal());
  return lines;
}

}  // namespace townsfolk::cli
