# Only dances. Any audience is the business of the place's event.
format: 1
tree:
  - {go: post, result: success}
  - play: dance
  - rest
