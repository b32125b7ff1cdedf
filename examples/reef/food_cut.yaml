# yaml-language-server: $schema=../../schemas/world.schema.json
# At noon the pool loses nearly all of its food. docs/creatures.md plots what follows.
format: 1
name: Food cut
seed: 14
clock: {start: "08:00"}
map: {size: [60, 60]}

habitats:
  - name: pool
    at: [30, 30]
    radius: 20
    food:
      capacity: 180
      regrowth: 75min
      start: 0.6
      warning: 0.25
      changes: [{day: 1, at: "12:00", set: 0.02}]
    sites: [{kind: plants, radius: 6, room: 4}]
    links: [outside]

species:
  - name: damselfish
    lives_in: pool
    count: 170
    cap: 600
    lifespan: 4h
    length: 0.25
    feeding: {digestion: 12min, starves_after: 3}
    spawning: {site: plants, brood: 9}
