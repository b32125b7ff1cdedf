# Faces the stage from its slot, and applauds now and then.
format: 1
tree:
  - {face: place, result: success}
  - loop:
      - play: watch
      - wait: [4s, 12s]
      - play: applaud
      - wait: [2s, 3s]
