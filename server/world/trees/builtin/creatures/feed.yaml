# Grazes or hunts, and casts about where it perceives nothing to eat.
format: 1
parameters:
  pace: 1.5
tree:
  loop:
    - play: move
    - selector:
        - - seek_food: $pace
          - play: eat
          - selector: [eat, wait: 500ms]
        - {parallel: [go: spot, wait: 3s], succeed_on: one}
