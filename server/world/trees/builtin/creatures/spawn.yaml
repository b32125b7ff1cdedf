# Takes its brood to a spawning site.
format: 1
parameters:
  pace: 1.3
tree:
  loop:
    - play: move
    - selector:
        - [seek_site: $pace, play: spawn, wait: 500ms, give_birth]
        - wait: 1s
