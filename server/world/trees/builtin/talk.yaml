# Speaks and listens by turns, for as long as the conversation lasts.
format: 1
tree:
  loop:
    - choose: [play: talk, play: listen]
    - wait: [2s, 4s]
