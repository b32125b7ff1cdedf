# The reaction to fear. The intensity picks the branch, which has an expression and an action.
format: 1
tree:
  - if: motivated("safety")
  - selector:
      - - if: feeling("fear") >= 0.7
        - express: terrified
        - play: run
        - {run_away: {metres: 25, pace: 2.5}, result: success}
        - play: cower
      - - if: feeling("fear") >= 0.45
        - express: afraid
        - {run_away: {metres: 8, pace: 1.3}, result: success}
        - play: look_around
      - [express: startled, play: flinch]
  - rest
