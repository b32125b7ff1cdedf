# At noon the pool loses nearly all of its food. docs/creatures.md plots what follows.
format: 1
name: Food cut
seed: 3
clock: {start: "08:00"}
map: {size: [60, 60]}

habitats:
  - name: pool
    at: [30, 30]
    radius: 20
    food:
      capacity: 80
      regrowth: 50min
      start: 0.6
      warning: 0.25
      changes: [{day: 1, at: "12:00", set: 0.04}]
    sites: [{kind: plants, radius: 6, room: 4}]
    links: [outside]

species:
  - name: damselfish
    lives_in: pool
    count: 180
    cap: 600
    lifespan: 2h
    length: 0.25
    spawning: {site: plants, brood: 7}
