# Walks the place's route, on and on.
format: 1
parameters:
  pace: 1
tree:
  loop:
    selector:
      - go: {to: waypoint, pace: $pace}
      - wait: [2s, 5s]
