# yaml-language-server: $schema=../../schemas/tree.schema.json
# Hammers out a batch of horseshoes, calls for water, and takes a breather.
format: 1
parameters:
  batch: 3
  breather: 20s
tree:
  - go: post
  - loop:
      - count: $batch
        loop:
          - play: hammer
          - wait: [4s, 8s]
          - set: $horseshoes = $horseshoes + 1
      - say: Water!
      - emit: {event: water_wanted, within: 10}
      - if: players_near(5) > 0
        then: {say: Fine horseshoes for sale.}
      - play: wipe_brow
      - wait: $breather
