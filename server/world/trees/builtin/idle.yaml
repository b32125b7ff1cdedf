# Stands at its own spot, and costs nothing until the next row.
format: 1
tree:
  - {go: post, result: success}
  - play: idle
  - rest
