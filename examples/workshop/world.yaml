# yaml-language-server: $schema=../../schemas/world.schema.json
# A smithy, with one template in each form. docs/templates.md walks through it.
format: 1
name: Workshop
seed: 3

clock:
  start: "07:50"

map:
  size: [40, 40]

places:
  - {name: cottages, at: [8, 8], radius: 4}
  - {name: well, at: [28, 14], radius: 1}
  - {name: forge, at: [20, 20], radius: 4, slots: {ring: 2, radius: 2}}

attributes:
  horseshoes: 0

templates:
  smith: smith.yaml
  apprentice: exported/apprentice.xml

# What the game's own methods, in the exported tree, mean here.
methods:
  Shout: say
  Sparks: cue

people:
  - role: smith
    name: Gerda
    home: cottages
    schedule:
      - {at: "08:00", go: forge, do: smith, with: {batch: 2}}
      - {at: "18:00", go: home, do: sleep}
  - role: apprentice
    count: 3
    home: cottages
    schedule:
      - {at: "08:00", go: forge, do: apprentice}
      - {at: "18:00", go: home, do: sleep}
