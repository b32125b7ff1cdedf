format: 1
name: Every faculty
seed: 2
clock: {start: "09:00", day_length: 48min, weekday: monday, sunrise: "06:00", sunset: "20:00"}
map: {size: [40, 40]}
greeting: {range: 3, cooldown: 60s}
director: {spawn_room: 8, animations: [bow], texts: [hello]}
places:
  - {name: plaza, tags: [commons], at: [20, 20], radius: 1}
  - name: stage
    at: [20, 21]
    capacity: 1
    slots: {ring: 3, radius: 2}
    event: {when: dance, reach: 10, invite: watch, willingness: 0.9}
  - {name: beat, route: [[2, 2], [38, 2], [38, 10]]}
  - {tags: [house], count: 2, radius: 1, indoors: true}
attributes:
  coin: {range: [0, 100], value: 5, weight: 1, overnight: -1}
planning: {from: "06:00", until: "12:00"}
activities:
  sell: {go: plaza, do: keep_stall, open: "07:00", close: "11:00", lasts: 1h, effects: {coin: 9}}
  dine: {go: home, do: idle, needs: {coin: 2}, effects: {coin: -2}}
people:
  - {role: guard, name: Mei, speed: 1.5, schedule: [{at: "05:00", go: beat, do: patrol}]}
  - role: idler
    count: 3
    home: house
    schedule:
      - {at: sunrise, spread: 5min, days: mon-sat, go: commons, do: stroll, with: {pace: 1.2}}
      - {arrive_by: sunset-1h, go: home, do: sleep, interruptible: false}
  - {role: pedlar, count: 1, home: house, start: {coin: [1, 9]}, target: {coin: {at_least: 60}}, days: 2}
minds:
  roles:
    idler:
      personality: {openness: 0.9, neuroticism: 0.7}
      senses: {sight: {range: 12, left: -100, right: 100}, hearing: {sideways: 20, ahead: 16}}
      cells: 8
  motives:
    hunger: {start: 0.9, rise: 0.07, urge: 0.7, errand: eat}
  stimuli:
    bang: {happens: {at: "09:00:03", place: plaza}}
    purr: {motive: company, appeal: 0.7, loudness: 0.4, lasts: 5s}
  errands:
    eat: {go: plaza, do: idle, for: 20s, pace: 1.8}
  memory:
    rates: {rule: 2500}
habitats:
  - name: pond
    at: [10, 30]
    radius: 6
    heights: [-2, 0]
    food: {capacity: 5, regrowth: 90min, start: 0.6}
    sites: [{kind: plants, at: [10, 31], radius: 1.5, room: 2}]
species:
  - name: carp
    lives_in: water
    count: 4
    cap: 12
    lifespan: 2h
    length: 0.25
    speed: 1.1
    spawning: {site: plants, form: eggs, mother: guards, brood: 3, term: 20min}
