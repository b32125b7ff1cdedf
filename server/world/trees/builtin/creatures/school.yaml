# Moves with its school, flock or herd.
format: 1
parameters:
  pace: 1
tree:
  - play: move
  - school: $pace
