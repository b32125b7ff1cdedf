#include "tools/report/population.h"

#include <fmt/core.h>

#include <algorithm>

#include "server/world/rules/life_rules.h"
#include "townsfolk/v1/life.pb.h"

namespace townsfolk::report {
namespace {

constexpr proto::Tick kPopulationSamples = 300;
constexpr std::size_t kFoodLinesMax = 2;

}  // namespace

PopulationPlot::PopulationPlot(const world::World& world, proto::Tick ticks)
    : ticks_per_sample_(std::max<proto::Tick>(ticks / kPopulationSamples, 1)),
      food_lines_(world.life->habitats.size() <= kFoodLinesMax ? world.life->habitats.size() : 1),
      plot_{world.name, "Game hours", "Creatures", "Food, kg"} {
  const std::vector<world::Habitat>& habitats = world.life->habitats;
  for (const world::Species& kind : world.life->species) plot_.series.push_back({kind.name});
  for (std::size_t line = 0; line < food_lines_; ++line) {
    const std::string where = food_lines_ == habitats.size() ? " in " + habitats[line].name : "";
    plot_.series.push_back({"food" + where, {}, Plot::Style::kLine, true});
    plot_.series.push_back({"warning line" + where, {}, Plot::Style::kDashed, true});
  }
}

void PopulationPlot::add(const sim::Simulation& town) {
  if (town.current_tick() % ticks_per_sample_ != 0) return;
  v1::Census census;
  town.take_census(census);
  for (Plot::Series& series : plot_.series) series.points.push_back({census.elapsed_s() / 3600, 0});
  std::size_t line = 0;
  for (const auto& species : census.species()) {
    plot_.series[line++].points.back().y = species.population();
  }
  for (int habitat = 0; habitat < census.habitats_size(); ++habitat) {
    const std::size_t food = line + 2 * (habitat % food_lines_);
    plot_.series[food].points.back().y += census.habitats(habitat).food_kg();
    plot_.series[food + 1].points.back().y += census.habitats(habitat).food_warning_kg();
  }
}

std::string census_text(const v1::Census& census) {
  if (census.habitats().empty()) return "";
  std::size_t width = 8;
  for (const auto& species : census.species()) width = std::max(width, species.name().size());
  for (const auto& habitat : census.habitats()) width = std::max(width, habitat.name().size());
  const auto row = [&](const std::string& name, const auto&... cells) {
    return fmt::format("{:<{}}", name, width) + (fmt::format(" {:>10}", cells) + ...) + '\n';
  };
  const auto tenths = [](double value) { return fmt::format("{:.1f}", value); };
  std::string text = row("Species", "Living", "Cap", "Generation", "Born", "Old age", "Starved",
                         "Eaten", "Emigrated", "Migrations");
  for (const auto& kind : census.species()) {
    text +=
        row(kind.name(), kind.population(), kind.cap(), tenths(kind.generation()), kind.born(),
            kind.died_of_age(), kind.starved(), kind.eaten(), kind.emigrated(), kind.migrations());
  }
  text += '\n' + row("Habitat", "Creatures", "Food, kg", "Warning", "Capacity");
  for (const auto& habitat : census.habitats()) {
    std::uint32_t creatures = 0;
    for (const std::uint32_t population : habitat.populations()) creatures += population;
    text += row(habitat.name(), creatures, tenths(habitat.food_kg()),
                tenths(habitat.food_warning_kg()), tenths(habitat.food_capacity_kg()));
  }
  return text;
}

}  // namespace townsfolk::report
