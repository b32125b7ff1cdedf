# yaml-language-server: $schema=../../schemas/world.schema.json
# A river market town of about 800, with seats, queues, scenes and groups.
format: 1
name: Eelmarket
seed: 4
clock: {start: "05:30", day_length: 2h, sunrise: "06:00", sunset: "20:00"}
map: {file: town.map, costs: {".": 1, G: 1.6, S: 4}}

gates:
  - {name: west-gate, at: [20.5, 60], width: 6, facing: 0, shut: not daytime(), admits: [guard]}

calendar:
  seasons: {summer: 5d, autumn: 28d, winter: 28d, spring: 28d}
  occasions:
    market_day: {every: 5d, first: 5}
    harvest_fair: {season: autumn, days: 1-7}
    funeral: {day: 3, from: "10:00", until: "12:00"}
  weather:
    chances: {summer: {clear: 1}, autumn: {clear: 3, rain: 1}, winter: {clear: 2, snow: 1}, spring: {clear: 3, rain: 1}}
    lasts: [2h, 6h]
    fixed: [{day: 2, from: "14:00", until: "15:00", weather: rain}]

town: {curfew: false, takings: 0}

attributes:
  purse: 10
  faction: none
  carrying: {type: text, value: nothing, shown: true}

kinds:
  bench:
    tags: [bench]
    seats: [{at: [0, -0.4], facing: 0}, {at: [0, 0.4], facing: 0}]
  table:
    tags: [table]
    inside: boar
    seats: [{at: [-0.9, 0], facing: 0}, {at: [0.9, 0], facing: 180}, {at: [0, -0.9], facing: 90}, {at: [0, 0.9], facing: 270}]
  stall:
    tags: [stall]
    capacity: 1
    service: {by: keep_stall, scene: haggle}
    queue: {spacing: 0.7, most: 10, patience: 90s}

places:
  - {name: market, at: [75, 60], radius: 18}
  - {name: green, at: [164, 60], radius: 14}
  - {name: graveyard, at: [8, 30], radius: 5}
  - {name: chapel, at: [133, 22], radius: 3}
  - {name: forge, tags: [workshop], at: [50, 10], radius: 5}
  - {name: loom, tags: [workshop], at: [100, 110], radius: 5}
  - {name: quay, tags: [workshop], at: [137, 84], radius: 7}
  - {name: tannery, tags: [workshop], at: [10, 90], radius: 8}
  - {name: mill, tags: [workshop], at: [164, 95], radius: 4}
  - {name: outer-beat, route: [[30, 60], [5, 60], [5, 45], [15, 45], [15, 60]]}
  - {name: inner-beat, route: [[50, 22], [100, 22], [100, 98], [50, 98]]}
  - {name: well, at: [75, 60], facing: 0, capacity: 1, queue: {spacing: 0.7}}
  - {name: boar, tags: [tavern], at: [117, 39], facing: 90, open: "17:00", close: "23:00",
     service: {by: keep_bar, scene: serve_ale, at: seats}}
  - {is: table, at: [110, 44]}
  - {is: table, at: [114, 44]}
  - {is: table, at: [120, 44]}
  - {is: table, at: [124, 44]}
  - {is: table, at: [110, 51]}
  - {is: table, at: [124, 51]}
  - {is: stall, at: [60, 43], facing: 90}
  - {is: stall, at: [70, 43], facing: 90}
  - {is: stall, at: [80, 43], facing: 90}
  - {is: stall, at: [90, 43], facing: 90}
  - {is: stall, at: [60, 77], facing: 270}
  - {is: stall, at: [70, 77], facing: 270}
  - {is: stall, at: [80, 77], facing: 270}
  - {is: stall, at: [90, 77], facing: 270}
  - {is: bench, count: 20, by_wall: true}
  - {tags: [cover], count: 40, radius: 3, capacity: 20, by_wall: true}
  - {tags: [corner], count: 30, radius: 12}
  - {tags: [house], count: 160, radius: 1, indoors: true, by_wall: true}
  - name: fair-stage
    at: [164, 60]
    capacity: 1
    slots: {ring: 14, radius: 3.5, rows: 3}
    event: {when: dance, reach: 30, invite: watch, willingness: 0.7}

scenes:
  haggle:
    - customer: [play: point, say: bark.how_much, wait: 2s]
    - {keeper: [play: weigh, say: bark.price, wait: 3s], customer: {play: idle}}
    - keeper: {set: $town.takings = $town.takings + 1}
      customer: [set: $purse = $purse - 1, set: '$carrying = "basket"']
  serve_ale:
    - {keeper: [play: pour, wait: 2s], customer: {say: bark.thanks}}
    - customer: {set: '$carrying = "mug"'}

templates:
  shop: [{visit: stall, result: success}, {visit: stall, result: success}, run: stroll]
  draw_water: [play: draw_water, wait: 6s, set: '$carrying = "bucket"', {end: success}]
  keep_bar: [go: post, play: wipe, rest]
  shelter: [go: spot, play: huddle, rest]
  play_about: {loop: [follow: {who: mother, within: 5, for: 8s}, play: hop, wait: [1s, 3s]]}
  fetch_water: [visit: {to: well, do: draw_water}, go: home, set: '$carrying = "nothing"', rest]

overrides:
  - {name: curfew, when: $town.curfew, except: [guard, horse], go: home, do: sleep, force: true}
  - {name: shelter, when: rain, except: [guard], spread: 2min, go: cover, do: shelter}

schedules:
  worker:
    - {at: sunrise, spread: 1h, jitter: 15min, go: work, do: stroll}
    - {at: "13:00", spread: 1h, when: market_day, go: market, do: shop}
    - at: "17:30"
      spread: 1h
      jitter: 20min
      one_of:
        - {go: table, do: sit, weight: 1, if_full: skip}
        - {go: bench, do: sit, weight: 1, if_full: skip}
        - {go: corner, do: stroll, weight: 6}
    - {at: "19:00", when: harvest_fair and not rain, go: green, do: stroll}
    - {at: "22:00", spread: 2h, go: home, do: sleep}

people:
  - {from: story.csv, schedule: worker}
  - {role: worker, count: 200, home: house, own: {work: workshop}, schedule: worker,
     start: {purse: [2, 20], faction: [crown, guild]}}
  - role: shopper
    count: 130
    home: house
    in_company: 0.55
    schedule:
      - {at: "08:00", spread: 4h, jitter: 20min, go: market, do: shop}
      - {at: "13:00", spread: 2h, go: corner, do: stroll}
      - {at: sunset, spread: 1h, go: home, do: sleep}
  - role: carrier
    count: 24
    home: house
    schedule:
      - {at: "06:30", spread: 20min, go: market, do: fetch_water}
      - {at: "09:00", go: corner, do: stroll}
      - {at: sunset, go: home, do: sleep}
  - role: merchant
    count: 8
    home: house
    schedule:
      - {arrive_by: "08:00", go: stall, do: keep_stall, interruptible: false}
      - {at: "17:00", go: home, do: sleep}
  - role: barkeep
    name: Marta
    home: house
    schedule:
      - {arrive_by: "17:00", go: boar, do: keep_bar, interruptible: false}
      - {at: "23:15", go: home, do: sleep}
  - {role: guard, count: 4, schedule: [{at: "00:00", go: outer-beat, do: patrol, interruptible: false}]}
  - {role: guard, count: 6, schedule: [{at: "00:00", go: inner-beat, do: patrol, interruptible: false}]}
  - {role: horse, count: 4, radius: 0.6, schedule: [{at: "00:00", go: tannery, do: stroll}]}
  - role: dancer
    name: Lise
    home: house
    present: harvest_fair
    schedule:
      - {arrive_by: "19:00", go: fair-stage, do: dance}
      - {at: "22:00", go: home, do: sleep}

groups:
  - name: family
    count: 100
    home: house
    formation: abreast
    people:
      - {role: father}
      - {role: mother}
      - {role: child, count: [1, 3], radius: 0.18, speed: 1.1, instead: {stroll: play_about}}
    schedule:
      - {at: "09:00", spread: 3h, jitter: 30min, go: corner, do: stroll}
      - {at: "15:00", spread: 2h, one_of: [{go: green, do: stroll}, {go: market, do: stroll}]}
      - {at: sunset-1h, spread: 1h, go: home, do: sleep}
  - name: retinue
    home: house
    formation: [[0, 0], [-1.2, -0.9], [-1.2, 0.9]]
    people: [{role: noble, name: Lord Aldric}, {role: escort, count: 2}]
    schedule:
      - {arrive_by: "11:00", go: chapel, do: idle, interruptible: false}
      - {arrive_by: "14:00", go: green, do: stroll, interruptible: false}
      - {at: sunset, go: home, do: sleep}
  - name: mourners
    home: house
    formation: {column: 2}
    pace: 0.6
    people: [{role: priest}, {role: mourner, count: 11}]
    schedule:
      - {at: "08:00", go: chapel, do: idle}
      - {at: "10:00", when: funeral, go: graveyard, do: idle, interruptible: false}
      - {at: "13:00", go: home, do: sleep}

minds:
  roles: {worker: {}, shopper: {}, carrier: {}, smith: {}, weaver: {}, docker: {}, guard: {}}
