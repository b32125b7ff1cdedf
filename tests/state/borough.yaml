seed: 9
clock: {start: "07:50", day_length: 12min}
map: {file: borough.map, cell: 1}
director: {spawn_room: 6}
places:
  - {tags: house, count: 6, radius: 1, indoors: true}
  - {name: green, at: [15, 15], radius: 8}
  - {name: yard, at: [46, 15], radius: 6}
  - {name: beat, route: [[4, 4], [55, 4], [55, 26], [4, 26]]}
  - {name: stall, at: [22, 8], capacity: 1}
  - {name: bench, at: [8, 22], radius: 2, slots: {ring: 2, radius: 1.5}}
  - {name: stage, at: [15, 15], capacity: 1, slots: {ring: 5, radius: 3},
     event: {when: dance, reach: 12, willingness: 0.8}}
attributes:
  calls: 0
  wealth: {range: [0, 200], weight: 1}
  energy: {range: [0, 20], value: 12, weight: 0.5, overnight: 10}
templates:
  crier:
    loop: [{go: spot, result: success}, set: $calls = $calls + 1, say: "Hear ye", wait: [1s, 3s]]
  sit:
    loop:
      - selector: [[claim_slot, go: post, play: sit, wait: 4s, release_slot], play: idle]
      - wait: [1s, 2s]
schedules:
  commuter:
    - {at: "07:00", go: green, do: stroll}
    - {at: "08:20", spread: 10min, go: yard, do: stroll}
    - {arrive_by: "10:30", spread: 10min, go: green, do: stroll}
    - {at: "11:00", spread: 20min, go: home, do: sleep}
people:
  - {role: dancer, name: Mei, schedule: [{at: 7:00, go: stage, do: dance}, {at: 9:30, go: yard, do: idle}]}
  - {role: crier, name: Tom, home: house, schedule: [{at: 7:00, go: yard, do: crier, interruptible: false}]}
  - {role: guard, count: 2, schedule: [{at: 7:00, go: beat, do: patrol, interruptible: false}]}
  - {role: merchant, count: 2, home: house, schedule: [{at: 7:00, go: stall, do: keep_stall}, {at: 9:00, spread: 1h, go: home, do: sleep}]}
  - {role: sitter, count: 3, schedule: [{at: 7:00, go: bench, do: sit, interruptible: false}]}
  - {role: commuter, count: 24, home: house, schedule: commuter}
  - {role: neighbour, count: 12, home: house, schedule: [{at: 7:00, go: yard, do: stroll}, {at: 8:20, go: green, do: stroll}]}
