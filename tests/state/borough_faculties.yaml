# It is appended to borough.yaml, whose list of people it continues.
  - {role: poor, count: 4, home: house, start: {wealth: [0, 3]}, days: 3, target: {wealth: {at_least: 60}}}
planning: {from: "06:00", until: "20:00", effort: 0.05}
activities:
  rest: {go: home, do: idle, effects: {energy: 3}}
  sweep: {go: yard, do: stroll, needs: {energy: 2}, effects: {wealth: 2, energy: -2}}
minds:
  roles: {dancer: {}, crier: {}, merchant: {}, commuter: {}, neighbour: {}, poor: {}}
  motives:
    hunger: {rise: 0.4, urge: 0.7, errand: eat}
  errands:
    eat: {go: green, do: idle, for: 5s}
  stimuli:
    bang: {happens: {at: "08:10", place: green}}
habitats:
  - name: pond
    at: [46, 15]
    radius: 10
    heights: [-3, 0]
    food: {capacity: 20, regrowth: 90min}
    sites: [{kind: plants, at: [44, 14], radius: 3, room: 4}]
species:
  - {name: minnow, lives_in: water, count: 20, cap: 60, lifespan: 2h, length: 0.2,
     spawning: {site: plants, form: eggs, mother: leaves, brood: 4}}
  - {name: pike, lives_in: water, count: 3, cap: 6, lifespan: 4h, length: 0.7, eats: minnow,
     spawning: {site: plants, form: eggs, mother: guards, brood: 2}}
