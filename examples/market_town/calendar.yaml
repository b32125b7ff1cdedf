# yaml-language-server: $schema=../../schemas/world.schema.json
calendar:
  seasons: {summer: 4d, autumn: 28d, winter: 28d, spring: 28d}
  occasions:
    market_day: {every: 5d, first: 2}
    harvest_fair: {season: autumn, days: 1-3}
  weather:
    chances:
      summer: {clear: 1}
      autumn: {clear: 4, rain: 1}
      winter: {clear: 2, snow: 1}
      spring: {clear: 3, rain: 1}
    lasts: [1h, 5h]
    fixed: [{day: 1, from: "10:00", until: "11:00", weather: rain}]
