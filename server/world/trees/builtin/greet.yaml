# Runs once, on top of the NPC's activity, when a player passes.
format: 1
parameters:
  line: Hello!
tree:
  - {face: player, result: success}
  - play: wave
  - say: $line
  - wait: 2s
