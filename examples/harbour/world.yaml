# yaml-language-server: $schema=../../schemas/world.schema.json
# A port in which nobody has a schedule. docs/learning.md explains every key.
format: 1
name: Saltmouth
seed: 3

clock: {start: "05:30", day_length: 48min}
map: {size: [120, 80]}

places:
  - {name: terrace, tags: [lodging], at: [20, 40], radius: 2, indoors: true}
  - {name: lofts, tags: [lodging], at: [34, 22], radius: 2, indoors: true}
  - {name: quay, at: [70, 68], radius: 9}
  - {name: shipyard, at: [104, 62], radius: 8}
  - {name: market, at: [56, 40], radius: 9}
  - {name: school, at: [62, 12], radius: 5}
  - {name: inn, at: [38, 60], radius: 5}
  - {name: beach, at: [108, 20], radius: 10}

attributes:
  coin:     {range: [0, 400], value: 12, weight: 1, overnight: -4.5}
  stamina:  {range: [0, 10], value: 7, weight: 3, overnight: 4.25}
  cheer:    {range: [0, 1], value: 0.4, weight: 90, overnight: -0.08}
  craft:    {range: [0, 50], value: 2, weight: 2.5}
  standing: {range: [-20, 80], value: 0, weight: 2, overnight: -0.75}
  stock:    {range: [0, 30], value: 0, weight: 1, overnight: -1.5}

planning: {from: "06:00", until: "21:00"}

activities:
  nap:       {go: home, do: sleep, effects: {stamina: 1.8, cheer: -0.01}}
  mend-nets: {go: home, do: idle, needs: {stamina: 0.5}, effects: {coin: 1.6, craft: 0.3, stamina: -0.5}}
  haul:      {go: quay, do: stroll, open: "06:00", close: "18:00", needs: {stamina: 1.6},
              effects: {coin: 4.2, stamina: -1.6, cheer: -0.03}}
  fish:      {go: quay, do: idle, open: "06:00", close: "11:00", lasts: 2h, needs: {stamina: 1.5},
              effects: {stock: 6.5, stamina: -1.5, cheer: 0.02}}
  pilot:     {go: quay, do: stroll, open: "08:00", close: "19:00", lasts: 90min,
              needs: {craft: 28, standing: 25, stamina: 1.2},
              effects: {coin: 26.5, standing: 1.2, stamina: -1.2}}
  sell-fish: {go: market, do: keep_stall, open: "08:00", close: "15:00", needs: {stock: 3.25},
              effects: {coin: 9.4, stock: -3.25, stamina: -0.4}}
  buy-stock: {go: quay, do: idle, open: "07:00", close: "13:00", lasts: 30min, needs: {coin: 11},
              effects: {coin: -11, stock: 6.5}}
  eat:       {go: [market, inn], do: idle, open: "11:00", close: "20:00", lasts: 30min,
              needs: {coin: 3.5}, effects: {coin: -3.5, stamina: 2.2, cheer: 0.03}}
  study:     {go: school, do: idle, open: "08:00", close: "16:00", needs: {coin: 3, stamina: 0.7},
              effects: {coin: -3, craft: 2.4, stamina: -0.7, cheer: -0.015}}
  teach:     {go: school, do: keep_stall, open: "09:00", close: "17:00",
              needs: {craft: 35, stamina: 0.8}, effects: {coin: 7.5, standing: 2.6, stamina: -0.8}}
  sweep:     {go: shipyard, do: stroll, open: "07:00", close: "19:00", needs: {stamina: 1.1},
              effects: {coin: 2.3, craft: 0.8, stamina: -1.1, cheer: -0.02}}
  caulk:     {go: shipyard, do: keep_stall, open: "07:00", close: "19:00",
              needs: {craft: 16, stamina: 1.4},
              effects: {coin: 10.8, craft: 0.35, stamina: -1.4, cheer: -0.025}}
  give-alms: {go: market, do: stroll, lasts: 30min, needs: {coin: 9},
              effects: {coin: -9, standing: 3.1, cheer: 0.02}}
  gossip:    {go: market, do: stroll, open: "09:00", close: "19:00",
              effects: {cheer: 0.05, standing: -0.9}}
  sing:      {go: inn, do: dance, open: "17:00", close: "21:00", needs: {cheer: 0.55, stamina: 0.9},
              effects: {coin: 3.3, standing: 2.2, stamina: -0.9, cheer: 0.02}}
  carouse:   {go: inn, do: dance, open: "18:00", close: "21:00", needs: {coin: 6.5},
              effects: {coin: -6.5, cheer: 0.21, standing: -1.4, stamina: -0.6}}
  swim:      {go: beach, do: stroll, open: "10:00", close: "19:00", needs: {stamina: 1},
              effects: {cheer: 0.13, stamina: -1}}

people:
  - role: deckhand
    count: 20
    home: lodging
    start: {coin: [5, 20], craft: [0, 6]}
    target: {coin: {at_least: [220, 320]}, cheer: {at_least: 0.3}}
    days: 5
  - role: worthy
    count: 10
    home: lodging
    start: {coin: [30, 80], craft: [10, 25]}
    target: {standing: {at_least: 60}, craft: {at_least: 36}, coin: {at_least: 60}}
    days: 5
  - role: drifter
    count: 10
    home: lodging
    target: {cheer: 0.9, stamina: {at_least: 5}, coin: {at_least: 20, at_most: 60}}
    days: 5
