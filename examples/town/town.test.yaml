# yaml-language-server: $schema=../../schemas/test.schema.json
# townsfolk test examples/town
# docs/town-tests.md explains every key.
tests:
  - name: A Monday runs to time
    for: 1d
    expect:
      - name: Every market stall is kept
        count: {at: market-stall, doing: keep_stall}
        at_least: 8
        from: "09:00"
        until: sunset
      # The watch changes at 21:00, and the night watch needs time to reach the wall.
      - {someone: {doing: patrol}, only: guard, from: "22:00", until: "21:00"}
      - {nobody: {late: 5min}, only: [merchant, guard, dancer]}
      - name: Mei draws a crowd
        count: {at: market-stage, doing: watch}
        at_least: 10
        sometime: true
      - {nobody: outdoors, except: guard, from: "02:00", until: "04:00"}

  - name: On Sunday the shoppers go to the temple
    day: 7
    start: "14:00"
    for: 5h
    expect:
      - {count: {at: temple-yard}, only: shopper, at_least: 100, at: "19:00"}

  - name: A stall is kept again after the game has borrowed its merchant
    start: "10:00"
    for: 2h
    orders:
      - {at: "10:10", order: {hold_npc: {npc_id: 0, lease_s: 60}}}
      - {at: "10:10", order: {move_held_npc: {npc_id: 0, to: {x: 108, z: 80}}}}
      - {at: "10:30", order: {release_npc: {npc_id: 0}}}
    expect:
      - {count: {at: market-stall}, at_most: 7, at: "10:25"}
      - {count: {at: market-stall, doing: keep_stall}, at_least: 8, from: "11:00"}
