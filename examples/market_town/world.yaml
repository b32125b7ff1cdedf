# yaml-language-server: $schema=../../schemas/world.schema.json
# A town whose days differ. docs/calendar.md and docs/people.md explain its keys.
format: 1
name: Market Town
seed: 3
include: calendar.yaml
clock: {start: "05:30", day_length: 2h}
map: {size: [140, 100]}

town:
  curfew: false              # The game sets it, with the order set_town_values.
  takings: {value: 0, shown: true}

attributes:
  purse: 10
  carrying: {value: nothing, shown: true}

places:
  - {name: market, at: [70, 50], radius: 16}
  - {name: green, at: [115, 75], radius: 14}
  - {name: tavern, at: [45, 30], radius: 5, capacity: 25}
  - {name: shop, at: [70, 28], capacity: 1}
  - {name: forge, tags: [workshop], at: [20, 20], radius: 7, capacity: 40}
  - {name: loom, tags: [workshop], at: [120, 20], radius: 7, capacity: 40}
  - {name: mill, tags: [workshop], at: [20, 80], radius: 7, capacity: 50}
  - {name: wall, route: [[5, 5], [135, 5], [135, 95], [5, 95]]}
  - name: stage
    at: [115, 75]
    slots: {ring: 16, radius: 4}
    event: {when: dance, willingness: 0.8}
  - {tags: [cover], count: 16, radius: 3, capacity: 12}
  - {tags: [house], count: 40, radius: 1, indoors: true}

templates:
  buy:
    - go: spot
    - if: $purse >= 2
      then:
        - set: $purse = $purse - 2
        - set: $town.takings = $town.takings + 2
        - set: $carrying = "basket"
    - run: stroll
  work: [set: $purse = $purse + 1, set: '$carrying = "nothing"', run: stroll]

overrides:
  - {name: curfew, when: $town.curfew, except: [guard], go: home, do: sleep, force: true}
  - {name: shelter, when: rain or snow, spread: 3min, go: cover, do: idle}

schedules:
  worker:
    - {at: sunrise, spread: 1h, jitter: 15min, go: job, do: work}
    - {at: "13:00", spread: 1h, when: market_day and $purse >= 2, go: market, do: buy}
    - at: "17:30"
      spread: 1h
      one_of:
        - {go: tavern, do: idle, weight: 2, when: $purse > 5, if_full: skip}
        - {go: market, do: stroll}
    - {at: "19:00", when: harvest_fair and not rain, go: green, do: stroll}
    - {at: "21:30", spread: 1h, go: home, do: sleep}

people:
  - {from: people.csv, home: house, schedule: worker}
  - role: worker
    count: 120
    home: house
    own: {job: workshop}
    start: {purse: [0, 12]}
    schedule: worker
  - role: shopkeeper
    name: Odo
    home: house
    schedule:
      - {arrive_by: "09:00", go: shop, do: keep_stall, interruptible: false}
      - {at: "17:05", go: home, do: sleep}
  - role: guard
    count: 4
    schedule: [{at: "00:00", go: wall, do: patrol, interruptible: false}]
  - role: dancer
    name: Lise
    home: house
    present: harvest_fair
    schedule:
      - {arrive_by: "19:00", go: stage, do: dance, interruptible: false}
      - {at: "22:00", go: home, do: sleep}
