# yaml-language-server: $schema=../../schemas/world.schema.json
# Two habitats, a fish that grazes and one that hunts it. docs/creatures.md explains every key.
format: 1
name: Parrot Reef
seed: 3

clock:
  start: "09:00"
  day_length: 48min          # so a game hour is two real minutes

map: {size: [124, 64]}

habitats:
  - name: lagoon
    at: [30, 32]
    radius: 24
    heights: [-4, 0]
    food: {capacity: 110, regrowth: 90min, start: 0.6}
    sites:
      - {kind: plants, at: [20, 22], radius: 3.5, room: 2}
      - {kind: plants, at: [22, 44], radius: 3.5, room: 2}
      - {kind: plants, at: [41, 38], radius: 3.5, room: 2}
      - {kind: stones, at: [38, 18], radius: 2, room: 1}
    links: [outer-reef]
  - name: outer-reef
    at: [93, 32]
    size: [50, 50]
    heights: [-6, 0]
    food: {capacity: 120, regrowth: 90min, start: 0.6}
    sites:
      - {kind: plants, at: [80, 18], radius: 3.5, room: 2}
      - {kind: plants, at: [106, 24], radius: 3.5, room: 2}
      - {kind: plants, at: [90, 46], radius: 3.5, room: 2}
      - {kind: stones, at: [108, 46], radius: 2, room: 1}

species:
  - name: damselfish
    lives_in: water
    count: 220
    cap: 800
    lifespan: 2h
    length: 0.25
    speed: 1.1
    spawning: {site: plants, form: eggs, mother: leaves, brood: 7}
  - name: grouper
    lives_in: water
    count: 20
    cap: 80
    lifespan: 2h
    length: 0.7
    speed: 1.7
    schools: false
    eats: damselfish
    senses: {sight: 9}
    feeding: {digestion: 35min}
    fear: {of_players: false}
    # Each habitat has room for one nest, and that keeps the groupers few.
    spawning: {site: stones, form: eggs, mother: guards, brood: 3, term: 20min}
