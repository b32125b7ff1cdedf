# yaml-language-server: $schema=../../schemas/test.schema.json
# Run these with `townsfolk test examples/market_town`. docs/town-tests.md explains them.
tests:
  - name: Workers shelter from the rain, and the shop stays open
    for: 12h
    expect:
      - {everyone: {at: cover}, only: [worker], when: rain, grace: 20min}
      - {someone: {at: shop, doing: keep_stall}, from: "09:00", until: "17:00"}
      - nobody: {doing: buy}

  - name: A market day ends in a curfew
    day: 2
    for: 16h
    orders:
      - {at: "18:00", order: {set_town_values: {values: [{name: curfew, flag: true}]}}}
    expect:
      - {town: $town.takings > 100, at: "15:00"}
      - {everyone: {that: $purse >= 0}}
      - {nobody: outdoors, when: $town.curfew, except: [guard], grace: 45min}

  - name: The dancer comes for the fair
    day: 5
    for: 16h
    expect:
      - {count: {doing: watch}, at_least: 10, sometime: true}
      - {nobody: {late: 5min}, only: [Lise]}
