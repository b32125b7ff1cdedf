# Sits on its seat, or at its own spot where the place has none, and costs nothing meanwhile.
format: 1
tree:
  - {go: post, result: success}
  - play: sit
  - rest
