# Goes to a mate. Where it perceives none, it waits for one at a spawning site.
format: 1
parameters:
  pace: 1.3
tree:
  - play: court
  - loop:
      selector:
        - - seek_mate: $pace
          - selector: [mate, wait: 1s]
        - {parallel: [[seek_site, wait: 1s], wait: 3s], succeed_on: one}
        - wait: 1s
