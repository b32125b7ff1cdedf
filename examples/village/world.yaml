# yaml-language-server: $schema=../../schemas/world.schema.json
# A village whose people notice, feel, talk and remember. docs/minds.md explains `minds`.
#   townsfolk serve examples/village
#   townsfolk simulate examples/village --for 4d --trace village.jsonl
format: 1
name: Willow Ford
seed: 5

clock: {start: "08:30", weekday: monday, day_length: 48min, sunrise: "06:00", sunset: "20:00"}
map: {file: lanes.map, cell: 2}

places:
  - {name: green, tags: [commons], at: [44, 32], radius: 13}
  - {name: back-lane, tags: [commons], at: [17, 32], radius: 8}
  - {name: orchard, tags: [commons], at: [70, 54], radius: 7}
  - {name: shop, at: [39, 15.5], capacity: 1}
  - {name: barber-chair, at: [55, 16], radius: 1.5}
  - {name: inn, at: [44, 48], radius: 3}
  - {name: gate, at: [77, 32]}
  - {name: road, at: [85, 32]}
  - {name: bell, at: [66, 32]}
  - {name: yard, at: [24, 47], radius: 1}
  - name: bandstand
    at: [46, 30]
    capacity: 1
    slots: {ring: 10, radius: 3.5}
    event: {when: dance, reach: 20, invite: watch, willingness: 0.5}
  - {tags: [house], count: 16, radius: 1, indoors: true, by_wall: true}

people:
  - role: playmate
    name: Pip
    home: house
    schedule:
      - {at: "07:30", go: commons, do: play_about}
      - {at: "15:00", go: bandstand, do: dance}
      - {at: "16:00", go: commons, do: play_about}
      - {at: sunset, go: home, do: sleep}
  - role: shopkeeper
    name: Odile
    home: house
    schedule:
      - {at: "07:00", go: shop, do: keep_stall, with: {cry: Flour and candles!}, interruptible: false}
      - {at: "17:00", go: commons, do: stroll}
      - {at: sunset, go: home, do: sleep}
  - role: barber
    name: Benno
    home: house
    schedule:
      - {at: "08:00", go: barber-chair, do: keep_stall, with: {cry: "Who's next? And what's new?"}}
      - {at: "14:00", go: green, do: stroll}
      - {at: sunset+1h, go: home, do: sleep}
  - role: sentry
    name: Tam
    schedule: [{at: "00:00", go: gate, do: stand_guard, interruptible: false}]
  - role: cat
    name: Mote
    speed: 0.9
    home: yard
    schedule:
      - {at: "06:00", go: commons, do: prowl}
      - {at: "13:00", go: home, do: sleep}
      - {at: "16:00", go: green, do: prowl}
  - role: passer-by
    count: 20
    home: house
    schedule: &errant
      - {at: sunrise, spread: 2h, go: commons, do: stroll}
      - {at: "11:00", spread: 2h, go: green, do: stroll}
      - {at: "17:00", spread: 1h, go: commons, do: stroll}
      - {at: sunset, spread: 1h, go: home, do: sleep}
  - {role: nervous passer-by, count: 15, home: house, schedule: *errant}

minds:
  roles:
    playmate:
      personality: {openness: 0.9, extraversion: 0.7}
      motives: {fun: {rise: 0.3, errand: kick_a_ball}}
    shopkeeper: {personality: {conscientiousness: 0.9, neuroticism: 0.3}}
    barber: {personality: {extraversion: 0.9}}
    passer-by: {personality: {extraversion: 0.75}}
    nervous passer-by: {personality: {neuroticism: 0.85}}
    cat:
      personality: {agreeableness: 0.9}
      faculties: [senses, motives, emotion, memory, sway]
      senses:
        sight: {range: 12, left: -100, right: 100}
        hearing: {sideways: 20, ahead: 16}
      motives: {hunger: {errand: null}}
      cells: 8
    sentry:
      personality: {conscientiousness: 0.8, neuroticism: 0.1}
      faculties: [senses, emotion, memory]
      learns: raise_the_alarm

  motives:
    hunger: {rise: 0.07, urge: 0.7, errand: eat}

  stimuli:
    bang:
      happens: {at: "09:30", days: [mon, fri], place: back-lane}
    purr: {motive: company, appeal: 0.7, loudness: 0.4, visible: false, news: false}
    # Tam sees a theft follow a prowler on Monday morning, and rings the bell at the next one. By
    # Wednesday he has forgotten, and on Thursday he learns it again.
    prowler:
      loudness: 0
      lasts: 5s
      news: false
      happens:
        - {at: "09:00", days: [mon, thu], place: road}
        - {at: "11:00", days: [mon, wed, thu], place: road}
    theft:
      desirability: -0.6
      praiseworthiness: -0.8
      happens: {at: "09:05", days: [mon, thu], place: road}
    bell: {desirability: -0.5, prospect: possible, loudness: 4, visible: false}

  errands:
    eat: {go: inn, do: eat_supper, for: 20s}
    kick_a_ball: {go: orchard, do: play_about, for: 30s, pace: 1.8}
    ring_the_bell: {go: bell, do: ring, for: 6s, pace: 2.5}

  lessons:
    raise_the_alarm: {when: prowler, taught_by: theft, errand: ring_the_bell}

  memory:
    rates: {rule: 2500}      # A lesson that is not used is gone in half a day.

templates:
  eat_supper: [{go: post, result: success}, play: eat, rest]
  ring: [play: ring_bell, say: "Prowler at the gate!", cause: bell, rest]
  stand_guard: [{go: post, result: success}, face: 0, play: stand_guard, rest]
  play_about:
    loop:
      - {go: {to: spot, pace: 1.6}, result: success}
      - selector:
          - [if: feeling("love") > 0.2, express: charmed, say: "Here, kitty!"]
          - play: skip
      - wait: [2s, 5s]
  prowl:
    loop:
      - {go: spot, result: success}
      - {if: npcs_near(3) > 0, then: [play: rub, cause: purr]}
      - wait: [5s, 20s]
