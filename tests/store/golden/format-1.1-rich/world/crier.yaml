# A tree file, with parameters, a counter and a stimulus of the world's own.
format: 1
parameters:
  words: Hear ye
tree:
  loop:
    - {go: spot, result: success}
    - set: $calls = $calls + 1
    - say: $words
    - cause: proclamation
    - wait: [8s, 12s]
