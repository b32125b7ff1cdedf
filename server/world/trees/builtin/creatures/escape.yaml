# Makes for cover, or away from what it fears.
format: 1
parameters:
  pace: 2
tree:
  - play: dash
  - evade: $pace
