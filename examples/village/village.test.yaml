# yaml-language-server: $schema=../../schemas/test.schema.json
# townsfolk test examples/village
# docs/town-tests.md explains every key.
tests:
  - name: The shop is staffed, and the village sleeps at night
    day: 2
    start: "06:00"
    for: 1d
    expect:
      - {someone: {at: shop}, only: Odile, from: "09:00", until: "17:00"}
      - {someone: {at: bandstand, doing: watch}, from: "15:00", until: "16:00", sometime: true}
      - {nobody: outdoors, except: [sentry, cat], from: "01:00", until: "05:00"}

  - name: Tam learns to ring the bell at a prowler
    for: 4h
    expect:
      - {nobody: {doing: ring}, until: "11:00"}
      - {someone: {at: bell, doing: ring}, only: Tam, from: "11:00", until: "11:30", sometime: true}
      - {someone: {at: gate, doing: stand_guard}, from: noon}

  - name: Tam ignores a prowler until he has seen a theft
    day: 2
    for: 2h
    orders:
      - {at: "09:00", order: {emit_stimulus: {name: prowler, place: road}}}
    expect:
      - {everyone: {at: gate}, only: Tam}
