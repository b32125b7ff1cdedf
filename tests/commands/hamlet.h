#pragma once

namespace townsfolk {

// A game minute is 10 ticks. Odile needs about 20 game minutes to walk to her shop. Sam's first row
// sends him far away, so he arrives late for his second. The ids are 0 to 5, in the file's order.
inline constexpr const char* kHamlet = R"(
name: Hamlet
clock: {start: "07:00", day_length: 12min}
map: {size: [100, 20]}
town: {curfew: false, bell: 0}
attributes: {purse: 10}
places:
  - {name: cottage, tags: [house], at: [5, 10], radius: 1, indoors: true}
  - {name: shop, tags: [trade], at: [19, 10]}
  - {name: green, at: [12, 15], radius: 3}
  - {name: gate, at: [95, 10]}
overrides:
  - {name: curfew, when: $town.curfew, except: [guard], go: home, do: sleep, force: true}
people:
  - role: shopkeeper
    name: Odile
    home: house
    schedule:
      - {arrive_by: "09:00", go: shop, do: keep_stall}
      - {at: "17:00", go: home, do: sleep}
  - {role: guard, name: Tam, schedule: [{at: "00:00", go: gate, do: idle}]}
  - role: courier
    name: Sam
    home: house
    schedule:
      - {at: "06:00", go: gate, do: idle}
      - {at: "12:00", go: gate, do: stroll}
      - {arrive_by: "12:30", go: green, do: idle}
      - {at: "20:00", go: home, do: sleep}
  - role: stroller
    count: 3
    home: house
    schedule:
      - {at: "08:00", spread: 2h, go: green, do: stroll}
      - {at: "22:00", go: home, do: sleep}
)";

}  // namespace townsfolk
