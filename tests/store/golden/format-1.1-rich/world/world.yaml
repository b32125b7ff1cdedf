format: 1
name: Heirloom
seed: 11
clock: {start: "07:00", weekday: monday, day_length: 8min}
map: {file: lanes.map, cell: 2}
director: {spawn_room: 8, animations: [salute], texts: [captain, wanted]}
places:
  - {tags: house, count: 6, radius: 1, indoors: true}
  - {name: green, tags: commons, at: [15, 18], radius: 8}
  - {name: yard, tags: commons, at: [48, 14], radius: 6}
  - {name: well, at: [40, 34], radius: 1}
  - {name: pen, at: [4, 36]}
  - {name: beat, route: [[3, 3], [28, 3], [28, 30]]}
  - {name: stall, at: [22, 8], capacity: 1}
  - {name: stage, at: [15, 18], capacity: 1, slots: {ring: 4, radius: 3},
     event: {when: dance, reach: 14, willingness: 0.9}}
  - {name: soapbox, at: [50, 10], slots: {ring: 2, radius: 2},
     event: {when: dance, reach: 12, willingness: 1}}
attributes:
  calls: 0
  rank: 0
  title: nobody
  outlaw: false
  wealth: {range: [0, 200], weight: 1}
  energy: {range: [0, 20], value: 12, weight: 0.5, overnight: 10}
templates:
  crier: crier.yaml
  draw_water: [play: draw, rest]
schedules:
  neighbour:
    - {at: "06:30", spread: 30min, go: green, do: stroll}
    - {at: "15:00", spread: 1h, go: commons, do: stroll}
    - {at: "21:00", spread: 1h, go: home, do: sleep}
  night-owl:
    - {at: "06:00", go: yard, do: stroll}
    - {at: "24:00", days: [sun], go: green, do: idle}
    - {at: "22:00", go: home, do: sleep}
minds:
  roles:
    dancer: {}
    crier: {personality: {extraversion: 0.9}}
    guard: {learns: raise_the_alarm, personality: {neuroticism: 0.1}}
    neighbour: {personality: {extraversion: 0.8}}
    visitor: {}
    labourer: {}
  motives: {hunger: {rise: 0.08, urge: 0.7, errand: eat}}
  errands:
    eat: {go: green, do: idle, for: 5s}
    fetch_water: {go: well, do: draw_water, for: 4s}
  stimuli:
    proclamation: {appeal: 0.4, motive: fun}
    smoke: {loudness: 3, lasts: 3s, news: false, happens: {at: "09:00", place: green}}
    blaze: {loudness: 3, desirability: -0.3, happens: {at: "09:08", place: green}}
    bang: {happens: {at: "16:00", days: [mon], place: yard}}
  lessons:
    raise_the_alarm: {when: smoke, taught_by: blaze, errand: fetch_water}
planning: {from: "06:00", until: "20:00", effort: 0.05}
activities:
  rest: {go: home, do: idle, effects: {energy: 3}}
  sweep: {go: yard, do: stroll, needs: {energy: 2}, effects: {wealth: 2, energy: -2}}
habitats:
  - {name: pond, at: [54, 30], radius: 7, heights: [-3, 0], food: {capacity: 30, regrowth: 2h},
     sites: [{kind: plants, at: [52, 30], radius: 3, room: 4}]}
species:
  - {name: minnow, lives_in: water, count: 12, cap: 20, lifespan: 2d, length: 0.2,
     spawning: {site: plants, form: eggs, mother: leaves, brood: 4}}
  - {name: pike, lives_in: water, count: 2, cap: 3, lifespan: 20d, length: 0.5, spawning: {site: plants, brood: 1}}
people:
  - {role: dancer, name: 梅, home: house, schedule: [{at: 7:00, go: stage, do: dance}, {at: 20:00, go: home, do: sleep}]}
  - {role: crier, name: Tom, home: house, schedule: [{at: 7:00, go: yard, do: crier, with: {words: "Oyez, oyez!"}}]}
  - {role: guard, name: Guard, count: 3, schedule: [{at: 7:00, go: beat, do: patrol, interruptible: false}]}
  - {role: merchant, count: 3, home: house, schedule: [{at: 7:00, go: stall, do: keep_stall}, {at: 19:00, go: home, do: sleep}]}
  - {role: neighbour, count: 14, home: house, schedule: neighbour}
  - {role: neighbour, count: 3, home: house, schedule: night-owl}
  - {role: visitor, count: 0, home: house, schedule: [{at: 7:00, go: yard, do: stroll}]}
  - {role: labourer, count: 3, home: house, start: {wealth: [0, 3]}, days: 5, target: {wealth: {at_least: 90}}}
