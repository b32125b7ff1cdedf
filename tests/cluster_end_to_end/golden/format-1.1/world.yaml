format: 1
name: Twain
clock: {start: "08:00", day_length: 48min}
map: {size: [160, 80]}
places:
  - {name: west, at: [20, 20]}
  - {name: east, at: [140, 20]}
  - {name: gate, at: [79, 60]}
  - {name: inn, at: [20, 70], radius: 3}
schedules:
  westerner: [{at: "06:00", go: west, do: idle}, {at: "20:00", go: west, do: dance}]
  easterner: [{at: "06:00", go: east, do: idle}, {at: "20:00", go: east, do: dance}]
people:
  - {role: local, name: Wen, schedule: westerner}
  - {role: local, name: Eve, schedule: easterner}
  - {role: guard, name: Gus, schedule: [{at: "06:00", go: gate, do: idle}]}
  - {role: visitor, count: 0, schedule: [{at: "06:00", go: inn, do: idle}]}
minds: {roles: {local: {}}}
