# Puts some distance between itself and someone whom it has reason to avoid.
format: 1
tree:
  - {run_away: {metres: 15, pace: 1.4}, result: success}
  - play: look_around
  - rest
