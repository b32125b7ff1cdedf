format: 1
name: Twofield
seed: 9
clock: {start: "07:50", day_length: 12min}
map: {size: [160, 80]}
director: {spawn_room: 6, animations: [salute]}
places:
  - {name: west-house, tags: house, at: [10, 10], radius: 1, indoors: true}
  - {name: east-house, tags: house, at: [150, 10], radius: 1, indoors: true}
  - {name: green, at: [40, 40], radius: 6}
  - {name: yard, at: [120, 40], radius: 5}
  - {name: gate, at: [70, 70]}
  - {name: stage, at: [40, 40], capacity: 1, slots: {ring: 3, radius: 3},
     event: {when: dance, reach: 12, willingness: 0.9}}
  - {name: podium, at: [120, 70], slots: {ring: 2, radius: 3}, event: {when: dance, reach: 8}}
attributes:
  calls: 0
  wealth: {range: [0, 200], weight: 1}
  energy: {range: [0, 20], value: 12, weight: 0.5, overnight: 10}
templates:
  crier:
    loop: [set: $calls = $calls + 1, say: "Hear ye", wait: [1s, 3s]]
schedules:
  commuter: [{at: "07:00", go: green, do: stroll}, {at: "08:20", go: yard, do: stroll}]
  sentry: [{at: "07:00", go: gate, do: idle}]
people:
  - {role: dancer, name: Mei, schedule: [{at: "07:00", go: stage, do: dance}]}
  - {role: crier, name: Tom, schedule: [{at: "07:00", go: yard, do: crier, interruptible: false}]}
  - {role: guard, count: 3, schedule: sentry}
  - {role: commuter, count: 5, home: house, schedule: commuter}
  - {role: neighbour, count: 6, home: house, schedule: [{at: "07:00", go: green, do: stroll}]}
  - {role: poor, count: 2, home: house, start: {wealth: [0, 3]}, days: 3, target: {wealth: {at_least: 60}}}
planning: {from: "06:00", until: "20:00", effort: 0.05}
activities:
  rest: {go: home, do: idle, effects: {energy: 3}}
  sweep: {go: yard, do: stroll, needs: {energy: 2}, effects: {wealth: 2, energy: -2}}
minds:
  roles: {dancer: {}, crier: {}, commuter: {}, neighbour: {}, poor: {}}
  conversation: {chance: 0.8, cooldown: 10s}
  stimuli:
    fanfare: {loudness: 2, desirability: 0.6, happens: {at: "08:05", place: green}}
habitats:
  - name: pond
    at: [100, 15]
    radius: 10
    heights: [-3, 0]
    food: {capacity: 20, regrowth: 90min}
    sites: [{kind: plants, at: [98, 14], radius: 3, room: 4}]
species:
  - {name: minnow, lives_in: water, count: 6, cap: 10, lifespan: 20h, length: 0.2,
     spawning: {site: plants, form: eggs, mother: leaves, brood: 4}}
