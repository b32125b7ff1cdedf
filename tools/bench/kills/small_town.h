#pragma once

#include <string_view>

namespace townsfolk::bench {

// A town of thirty people, a show and a pond. The NPCs with goals are in kSmallTownPlanners,
// because they need training.
inline constexpr std::string_view kSmallTown = R"(format: 1
name: Keepsake
seed: 4
clock: {start: "08:00", day_length: 12min}
map: {size: [60, 40]}
places:
  - {tags: house, count: 5, radius: 1, indoors: true}
  - {name: green, at: [15, 15], radius: 8}
  - {name: yard, at: [46, 15], radius: 6}
  - {name: stage, at: [15, 15], capacity: 1, slots: {ring: 5, radius: 3},
     event: {when: dance, reach: 12, willingness: 0.8}}
minds:
  roles: {dancer: {}, neighbour: {}, visitor: {}}
  motives: {hunger: {rise: 0.4, urge: 0.7, errand: eat}}
  errands: {eat: {go: green, do: idle, for: 5s}}
  stimuli: {bang: {happens: {at: "08:05", place: green}}}
habitats:
  - {name: pond, at: [46, 28], radius: 8, heights: [-3, 0], food: 20,
     sites: [{kind: plants, at: [44, 28], radius: 3, room: 4}]}
species:
  - {name: minnow, lives_in: water, count: 12, cap: 40, lifespan: 1d, length: 0.2,
     spawning: {site: plants, brood: 4}}
attributes:
  calls: 0
  wealth: {range: [0, 200], weight: 1}
  energy: {range: [0, 20], value: 12, weight: 0.5, overnight: 10}
people:
  - {role: dancer, name: 梅, home: house, schedule: [{at: 7:00, go: stage, do: dance}]}
  - {role: visitor, count: 0, schedule: [{at: 7:00, go: yard, do: stroll}]}
  - role: neighbour
    count: 29
    home: house
    schedule:
      - {at: "07:00", go: green, do: stroll}
      - {at: "08:10", spread: 2h, go: yard, do: stroll}
      - {at: "20:00", spread: 1h, go: home, do: sleep}
)";

inline constexpr std::string_view kSmallTownPlanners =
    R"(  - {role: poor, count: 4, home: house, days: 3, target: {wealth: {at_least: 60}}}
planning: {from: "06:00", until: "20:00", effort: 0.05}
activities:
  rest: {go: home, do: idle, effects: {energy: 3}}
  sweep: {go: yard, do: stroll, needs: {energy: 2}, effects: {wealth: 2, energy: -2}}
)";

}  // namespace townsfolk::bench
