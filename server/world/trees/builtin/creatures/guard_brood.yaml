# Keeps about its eggs or its young.
format: 1
parameters:
  pace: 0.8
tree:
  - play: guard
  - loop:
      - {seek_site: $pace, result: success}
      - wait: [1s, 2s]
