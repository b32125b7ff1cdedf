# yaml-language-server: $schema=../../schemas/test.schema.json
# Run these with `townsfolk test examples/eelmarket`. docs/town-tests.md explains them.
tests:
  - name: The tavern is empty after closing
    start: "22:00"
    for: 90min
    expect:
      - {count: {at: table, doing: sit}, at_least: 4, at: "22:10"}
      - {someone: {that: $carrying == "mug"}, at: "22:30"}
      - {nobody: {at: table}, from: "23:10"}

  - name: The stalls take money
    start: "10:00"
    for: 1h
    expect:
      - {everyone: {at: stall}, only: [merchant], sometime: true}
      - {town: $town.takings > 50, at: "11:00"}
      - {someone: {that: $purse < 10 and $carrying == "basket"}, only: [shopper], at: "11:00"}

  - name: The retinue is on time
    start: "13:00"
    for: 65min
    expect:
      - {everyone: {at: chapel}, only: [noble, escort], at: "13:05"}
      - {everyone: {at: green}, only: [noble, escort], at: "14:01"}
      - {nobody: {late: 1min}, only: [noble, escort]}

  - name: People shelter from the rain, and the guards do not
    day: 2
    start: "13:55"
    for: 80min
    expect:
      - {count: {at: cover, doing: shelter}, at_least: 500, from: "14:40", until: "15:00"}
      - {everyone: {doing: patrol}, only: [guard], when: rain}
      - {nobody: {doing: shelter}, at: "15:10"}

  - name: The funeral reaches the graveyard
    day: 3
    start: "09:55"
    for: 70min
    expect:
      - {everyone: {at: chapel}, only: [priest, mourner], at: "09:59"}
      - {everyone: {at: graveyard}, only: [priest, mourner], at: "11:00"}
