#include "tests/whole/trial_world.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

namespace townsfolk::whole {

std::string trial_world(unsigned version) {
  const auto with = [version](unsigned bit, const char* text) {
    return (version & bit) != 0 ? text : "";
  };
  std::vector<std::string> people = {
      R"({role: merchant, count: 3, home: house, schedule: [{at: "06:00", go: stall, do: keep_stall}]})",
      R"({role: dancer, name: Mei, home: house, schedule: [{at: "06:00", go: stage, do: dance}]})",
      fmt::format("{{role: idler, count: {}, home: house, schedule: idler}}",
                  (version & 16) != 0 ? 5 : 14)};
  if ((version & 4) != 0)
    people.emplace_back("{role: pilgrim, count: 6, home: house, schedule: idler}");
  people.emplace(people.begin() + ((version & 32) != 0 ? 0 : 3),
                 "{role: idler, count: 2, home: house, schedule: loafer}");
  if ((version & 64) != 0) people.emplace_back("{role: idler, count: 3, schedule: stroller}");
  if ((version & 128) != 0) std::ranges::reverse(people);
  return fmt::format(R"(
format: 1
clock: {{start: "10:00", day_length: 24min}}
map: {{size: [48, {}]}}
attributes: {{mark: 0}}
minds: {{roles: {{idler: {{}}, merchant: {{}}}}}}
places:
  - {{name: plaza, at: [16, 20], radius: 12}}
  {}
  - name: stage
    at: [12, 30]
    capacity: 1
    slots: {{ring: 4, radius: 3}}
    event: {{when: dance, reach: 20, invite: watch, willingness: 0.9}}
  - {{tags: [stall], at: [20, 8], capacity: 1}}
  - {{tags: [stall], at: [24, 8], capacity: 1}}
  - {{tags: [house], at: [6, 12], radius: 1, indoors: true}}
  - {{tags: [house], at: [28, 20], radius: 1, indoors: true}}
schedules:
  idler:
    - {{at: "06:00", spread: 5min, go: plaza, do: stroll}}
    - {{at: "10:10", spread: 10min, go: home, do: sleep}}
    - {{at: "10:25", spread: 5min, go: plaza, do: stroll}}
    - {{at: "20:00", spread: 5min, go: home, do: sleep}}
  stroller: [{{at: "06:00", go: plaza, do: stroll}}]
  loafer: [{{at: "06:00", go: plaza, do: idle}}]
people: [{}]
{}
)",
                     (version & 1) != 0 ? 44 : 40,
                     with(2,
                          "- {name: bandstand, at: [26, 28], slots: {ring: 3, radius: 2}, "
                          "event: {when: dance, reach: 15, invite: watch, willingness: 0.9}}"),
                     fmt::join(people, ", "),
                     with(8,
                          "habitats: [{name: pond, at: [40, 20], radius: 5, food: 20}]\n"
                          "species: [{name: minnow, lives_in: water, count: 8, lifespan: 1h}]"));
}

}  // namespace townsfolk::whole
