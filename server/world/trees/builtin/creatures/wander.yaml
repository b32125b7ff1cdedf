# Goes from spot to spot in its habitat.
format: 1
parameters:
  pace: 0.8
tree:
  - play: move
  - loop:
      selector:
        - go: {to: spot, pace: $pace}
        - wait: 1s
