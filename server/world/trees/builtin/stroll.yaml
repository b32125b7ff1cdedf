# Walks from spot to spot within the place, and now and then stops to look around.
format: 1
parameters:
  pace: 1
  pause: 6s
tree:
  loop:
    selector:
      - - go: {to: spot, pace: $pace}
        - if: chance(0.4)
          then:
            - face: random
            - {wait: [1s, $pause], result: success}
      - wait: [2s, 5s]
