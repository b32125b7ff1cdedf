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
people:
  - {role: 9, count: 1e1, schedule: 7, start: ~}
templates:
  5: &sit {loop: [play: 3, wait: [1s, 2s], say: true, {go: {to: 1}, result: success}], count: -1}
  again: {<<: *sit, before: ~, after: []}
  stand: rest
  nothing: {sequence: ~}
  idle: {parameters: {pause: 2s, n: {type: int}}, tree: [wait: $pause, rest: ~]}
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
