# Follows a link out of its habitat.
format: 1
parameters:
  pace: 1.5
tree:
  - play: move
  - loop:
      selector:
        - travel: $pace
        - {parallel: [go: spot, wait: 3s], succeed_on: one}
