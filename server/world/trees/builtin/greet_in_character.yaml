# The greeting of a world with minds: by memory first, then by emotion, then by personality.
format: 1
parameters:
  line: Hello!
  known: Good to see you again!
  friend: My friend! Welcome back!
  cold: What do you want?
tree:
  - {face: player, result: success}
  - selector:
      - [if: feeling("fear") >= 0.3, play: flinch]
      - [if: regard() < 0, play: glare, say: $cold]
      - [if: feeling("anger") >= 0.3, play: glare, say: $cold]
      - [if: familiarity() > 0, if: regard() >= 0.3, play: wave_warmly, say: $friend]
      - [if: familiarity() > 0, play: wave_warmly, say: $known]
      - [if: feeling("distress") >= 0.3, play: nod]
      - [if: trait("extraversion") < 0.35, play: nod]
      - [play: wave, say: $line]
  - wait: 2s
