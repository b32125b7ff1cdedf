# yaml-language-server: $schema=../../schemas/world.schema.json
# The town that `tools/dev run` serves. docs/worlds.md explains every key.
format: 1
name: Lantern Market
seed: 11

clock:
  start: "05:55"
  day_length: 48min          # real time for one game day
  sunrise: "06:00"
  sunset: "19:30"

map: {file: streets.map, cell: 2}

# A place that `is` one of these has its keys.
kinds:
  bench:
    tags: [bench]
    seats: [{at: [0, -0.4]}, {at: [0, 0.4]}]
  market-stall:
    tags: [market-stall]
    capacity: 1
    service: {by: keep_stall, scene: haggle}
    queue: {most: 8, patience: 60s}

places:
  - {name: market, at: [108, 80], radius: 34}
  - {name: park, at: [188, 126], radius: 30}
  - {name: temple-yard, at: [20, 18], radius: 12}
  - {name: theatre, at: [128, 56.5], radius: 1, indoors: true}
  - {name: town-wall, route: [[4, 4], [216, 4], [216, 156], [4, 156]]}
  - {name: market-beat, route: [[70, 60], [147, 60], [147, 100], [70, 100]]}
  - name: market-stage
    at: [122, 80]
    capacity: 1
    slots: {ring: 20, radius: 5}
    event: {when: dance, reach: 30, invite: watch, willingness: 0.6}
  - name: park-stage
    at: [194, 122]
    capacity: 1
    slots: {ring: 12, radius: 3.5}
    event: {when: dance, reach: 25, invite: watch, willingness: 0.4}
  - {name: fish-stall, is: market-stall, at: [80, 66], facing: 90}
  - {name: silk-stall, is: market-stall, at: [92, 66], facing: 90}
  - {name: tea-stall, is: market-stall, at: [104, 66], facing: 90}
  - {name: lantern-stall, is: market-stall, at: [116, 66], facing: 90}
  - {name: fruit-stall, is: market-stall, at: [80, 94], facing: 270}
  - {name: spice-stall, is: market-stall, at: [92, 94], facing: 270}
  - {name: pottery-stall, is: market-stall, at: [104, 94], facing: 270}
  - {name: noodle-stall, is: market-stall, at: [116, 94], facing: 270}
  - {name: guild, at: [140, 92], radius: 5}
  - {name: tea-house, at: [76, 80], radius: 4}
  - {tags: [street-stall], count: 40, capacity: 1, by_wall: true}
  - {tags: [house], count: 120, radius: 1.5, indoors: true, by_wall: true}
  - {tags: [corner], count: 30, radius: 25}
  - {is: bench, at: [132, 66], facing: 90}
  - {is: bench, at: [136, 66], facing: 90}
  - {is: bench, at: [128, 94], facing: 270}
  - {is: bench, count: 15, by_wall: true}

# The keeper of a market stall plays this with each customer in turn.
scenes:
  haggle:
    - customer: [play: point, say: "How much?", wait: 2s]
    - keeper: [play: weigh, say: "Two coins.", wait: 3s]

templates:
  buy_fish:
    loop: [{visit: fish-stall, result: success}, {go: spot, result: success}, wait: [2s, 8s]]
  shop:
    loop: [{visit: market-stall, result: success}, {go: spot, result: success}, wait: [2s, 8s]]
  play_about:
    loop: [follow: {who: mother, within: 4, for: 8s}, play: hop, wait: [1s, 3s]]

# docs/creatures.md explains habitats and species.
habitats:
  - name: pond
    at: [201, 142]
    size: [10, 8]
    heights: [-1.5, 0]
    food: 60
    sites: [{kind: plants, at: [198.5, 143.5], radius: 1.5, room: 1}]
  - name: over-the-market
    medium: air
    at: [108, 80]
    size: [70, 36]
    food: 60
    sites: [{kind: stones, at: [140, 68], room: 1}]
    links: [over-the-park]
  - name: over-the-park
    medium: air
    at: [195, 120]
    size: [40, 32]
    food: 60
    sites: [{kind: stones, at: [208, 110], room: 1}]

species:
  - name: koi
    lives_in: pond
    count: 18
    cap: 60
    lifespan: 6d
    length: 0.35
    speed: 0.5
    spawning: {site: plants, brood: 6, term: 1d}
  - name: pigeon
    lives_in: air
    count: 36
    cap: 120
    lifespan: 4d
    length: 0.3
    spawning: {site: stones, mother: guards, brood: 3, term: 12h}
    goals:
      - {be_at: over-the-market, by: "08:00", until: "12:00"}
      - {be_at: over-the-park, by: sunset, until: sunrise}

schedules:
  merchant:
    - {at: sunrise-30min, spread: 5min, go: market-stall, do: keep_stall, interruptible: false}
    - {at: sunset, spread: 20min, go: home, do: sleep}
  pedlar:
    - {arrive_by: "08:00", spread: 30min, go: street-stall, do: keep_stall, interruptible: false}
    - {at: sunset-1h, spread: 40min, go: home, do: sleep}
  day-watch:
    - {at: "05:00", go: market-beat, do: patrol, interruptible: false}
    - {at: "21:00", go: home, do: sleep}
  night-watch:
    - {at: "21:00", go: town-wall, do: patrol, interruptible: false}
    - {at: "07:00", go: home, do: sleep}
  shopper:
    - {at: sunrise, spread: 40min, go: market, do: stroll}
    - {at: "12:00", spread: 1h, go: corner, do: stroll}
    - {at: "15:00", spread: 1h, days: mon-sat, go: market, do: stroll}
    - {at: "15:00", spread: 1h, days: sun, go: temple-yard, do: stroll}
    - {at: sunset, spread: 90min, go: home, do: sleep}
  buyer:
    - {at: sunrise-15min, spread: 5min, go: market, do: buy_fish}
    - {at: "08:00", spread: 1h, go: market, do: shop}
    - {at: sunset-1h, spread: 30min, go: home, do: sleep}
  elder:
    - {at: sunrise-30min, spread: 20min, go: bench, do: sit}
    - {at: "11:00", spread: 1h, go: park, do: stroll}
    - {at: "15:00", spread: 1h, go: bench, do: sit}
    - {at: sunset-30min, spread: 1h, go: home, do: sleep}
  neighbour:
    - {at: sunrise, spread: 1h, go: corner, do: stroll}
    - {at: "13:00", spread: 2h, go: park, do: stroll}
    - {at: sunset-30min, spread: 90min, go: home, do: sleep}

# Apprentices and idlers have no schedule. They plan each day from these rules: docs/learning.md.
attributes:
  wealth: {range: [0, 100], weight: 2, overnight: -2}
  energy: {range: [0, 20], value: 14, overnight: 10}
  joy: {range: [0, 40], value: 12, weight: 2, overnight: -4}
  skill: {range: [0, 20]}

activities:
  hawk: {go: market, do: keep_stall, open: "07:00", close: "17:00", interruptible: false,
         needs: {energy: 2}, effects: {wealth: 2, energy: -2, joy: -1}}
  study: {go: guild, do: idle, open: "08:00", close: "16:00", interruptible: false,
          needs: {energy: 1}, effects: {skill: 2, energy: -1}}
  craft: {go: guild, do: keep_stall, open: "08:00", close: "19:00", interruptible: false,
          needs: {skill: 12, energy: 2}, effects: {wealth: 6, energy: -2, joy: -1}}
  take-tea: {go: tea-house, do: idle, open: "11:00", lasts: 30min,
             needs: {wealth: 1}, effects: {wealth: -1, energy: 3, joy: 1}}
  saunter: {go: [market, park], do: stroll, needs: {energy: 1}, effects: {joy: 2, energy: -1}}
  rest: {go: home, do: sleep, effects: {energy: 3}}

people:
  - {role: merchant, count: 8, home: house, schedule: merchant}
  - {role: merchant, count: 24, home: house, schedule: pedlar}
  - {role: guard, count: 4, home: house, schedule: day-watch}
  - {role: guard, count: 6, home: house, schedule: night-watch}
  - {role: shopper, count: 188, home: house, schedule: shopper, in_company: 0.4}
  - {role: shopper, count: 12, home: house, schedule: buyer}
  - {role: neighbour, count: 200, home: house, schedule: neighbour, in_company: 0.4}
  - {role: neighbour, count: 24, home: house, schedule: elder}
  - role: dancer
    name: Mei
    home: theatre
    schedule:
      - {at: "06:15", go: market-stage, do: dance}
      - {at: "12:00", go: market, do: stroll}
      - {at: "15:00", go: market-stage, do: dance}
      - {at: sunset, go: home, do: sleep}
  - role: dancer
    name: Ilya
    home: house
    schedule:
      - {arrive_by: "14:00", go: park-stage, do: dance}
      - {at: sunset, go: home, do: sleep}
  - role: apprentice
    name: Apprentice
    count: 16
    home: house
    start: {wealth: [0, 6], skill: [0, 6]}
    target: {wealth: {at_least: [70, 95]}, joy: {at_least: 6}}
    days: 3
  - role: idler
    name: Idler
    count: 8
    home: house
    start: {wealth: [4, 20]}
    target: {joy: {at_least: 38}, wealth: {at_least: 10}}
    days: 3

# The members of a group share a home and walk together. `in_company` above makes twos and threes.
groups:
  - name: family
    count: 8
    home: house
    people:
      - {role: father}
      - {role: mother}
      - {role: child, count: 2, radius: 0.18, speed: 1.1, instead: {stroll: play_about}}
    schedule:
      - {at: sunrise-20min, spread: 40min, go: market, do: stroll}
      - {at: "13:00", spread: 1h, go: park, do: stroll}
      - {at: sunset-1h, spread: 30min, go: home, do: sleep}
