// Finds species whose entries are valid, but that could not survive.
#include <fmt/core.h>

#include "server/world/life/read_life.h"

namespace townsfolk::world {
namespace {

// Each predator keeps a list of the prey in its reach.
constexpr double kMeetingsMax = 2e7;

// Returns why the species could not survive in the habitat, with the remedy, or an empty string.
std::string unsuitability(const LifeRules& rules, const Species& kind, HabitatId id) {
  const Habitat& habitat = rules.habitats[id];
  if (std::min(habitat.volume.size().x, habitat.volume.size().z) < 2 * kind.length_m) {
    return fmt::format("{} is less than two of its lengths across; widen it", quote(habitat.name));
  }
  bool fed = kind.feeding.grazes && habitat.food.capacity_kg > 0;
  for (std::size_t prey = 0; prey < rules.species.size(); ++prey) {
    fed = fed || (kind.feeding.prey[prey] && rules.species[prey].lives_in(id));
  }
  if (!fed) {
    return fmt::format("nothing that it eats is in {}; {}", quote(habitat.name),
                       kind.feeding.grazes ? "give that some 'food'" : "let its prey live there");
  }
  if (!rules.can_spawn_in(kind, id)) {
    return fmt::format("{} has no spawning site of the kind '{}'; add one to its 'sites'",
                       quote(habitat.name), kSiteKindNames[static_cast<int>(kind.spawning.site)]);
  }
  return "";
}

// The worst case: every species is at its cap, and spread evenly over its smallest habitat.
double meetings_with_prey(const LifeRules& rules, const Species& hunter) {
  double area_m2 = 1e30;
  for (const HabitatId habitat : hunter.range) {
    const glm::vec3 size = rules.habitats[habitat].volume.size();
    area_m2 = std::min<double>(area_m2, size.x * size.z);
  }
  double meetings = 0;
  for (std::size_t id = 0; id < rules.species.size(); ++id) {
    if (!hunter.feeding.prey[id]) continue;
    const double width_m = 2 * std::max(hunter.reach_m, rules.species[id].reach_m);
    meetings +=
        1.0 * hunter.cap * rules.species[id].cap * std::min(1.0, width_m * width_m / area_m2);
  }
  return meetings;
}

}  // namespace

void review_species(const LifeRules& rules, const YamlReader& read) {
  for (const Species& kind : rules.species) {
    const auto suits = [&](HabitatId habitat) {
      return unsuitability(rules, kind, habitat).empty();
    };
    if (std::ranges::none_of(kind.range, suits)) {
      read.error(kind.written_at, fmt::format("no habitat suits {}: {}", quote(kind.name),
                                              unsuitability(rules, kind, kind.range.front())));
    }
    if (const double meetings = meetings_with_prey(rules, kind); meetings > kMeetingsMax) {
      read.error(kind.written_at,
                 fmt::format("{} could have {:.0f} prey in reach in all, and the limit is {:.0f}; "
                             "lower the caps, shorten the senses or widen the habitats",
                             quote(kind.name), meetings, kMeetingsMax));
    }
  }
}

}  // namespace townsfolk::world
