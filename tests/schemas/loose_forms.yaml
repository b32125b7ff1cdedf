# Values in the forms that the loader reads and that YAML 1.2 gives another type.
name: 1984
seed: "7"
clock: {start: 6:00, sunrise: 5am, sunset: "20:00:30", day_length: 1 h 30 min, weekday: Tue}
map: {size: [1_00, 0100]}
places:
  - &house {name: 1, tags: 2, at: [10, 0, "10"], radius: 2.0, capacity: 4.0, indoors: yes}
  - {<<: *house, name: true, tags: [], at: [20, 20], indoors: Off}
  - {tags: [stage], at: [50, 50], slots: &ring {ring: 8}}
  - {tags: stage, at: [70, 70], slots: {<<: *ring, radius: 3}}
schedules:
  7:
    - &row {at: noon, spread: 0, go: 1, do: 5, with: ~, days: "mon, wed"}
    - {<<: [*row], at: 24:00, days: [tue], interruptible: no}
    - {arrive_by: 9am, jitter: 5m, when: true, do: idle, one_of: [{go: 1, weight: 2, when: fair}, {go: work, if_full: skip}]}
people:
  - {role: 9, count: 1e1, schedule: 7, start: {mood: [calm, sad]}, home: 1, own: {work: 2}, present: true}
overrides:
  - {name: 1, when: $town.curfew, only: 9, go: home, do: sleep, spread: 1min, force: on}
  - {name: 2, when: rain, except: [], go: 1, do: idle}
town: {curfew: {value: false, shown: yes}, takings: {type: int, value: 0, shown: no}}
calendar:
  seasons: {dry: 5, wet: 2w}
  occasions:
    fair: {every: 5, first: "2"}
    feast: {season: wet, days: [1, 3-4], from: 10:00, until: sunset}
    wake: {day: 3}
  weather:
    chances: {dry: {clear: 1}, wet: {clear: 1, rain: "2"}}
    lasts: 3h
    fixed: {day: 2-3, weather: rain}
include:
templates:
  5: &sit {loop: [play: 3, wait: [1s, 2s], say: true, {go: {to: 1}, result: success}], count: -1}
  again: {<<: *sit, before: ~, after: []}
  stand: rest
  nothing: {sequence: ~}
  idle: {parameters: {pause: 2s, n: {type: int}}, tree: [wait: $pause, wait: 2 * $pause, rest: ~]}
attributes: {purse: {weight: 3}, mood: calm, coin: {range: [0, 9]}}
methods:
activities:
planning:
habitats:
species:
minds:
  roles: {9: ~}
  clouds: off
  stimuli: {whistle: ~}
  emotions: {fear: {react: ~, resolves: ~, expressions: pale}}
