# Stays at its post, with a gesture or a cry now and then.
format: 1
parameters:
  cry: Come and buy!
tree:
  - {go: post, result: success}
  - loop:
      - play: keep_stall
      - wait: [10s, 30s]
      - choose:
          - {weight: 2, play: arrange_goods}
          - {weight: 1, sequence: [play: beckon, say: $cry]}
      - wait: 2s
