# What `minds` means in a world file until the file says otherwise. It is read first, by the same
# reader, so any part of it can be copied under `minds` and changed. docs/minds.md explains it.
senses:
  sight: {range: 20, left: -60, right: 60, lower: -45, upper: 35}
  hearing: {sideways: 12, ahead: 8, up: 4}
  attention: 8
glance: 2s

motives:
  hunger:  {start: 0.2, least: 0,   rise: 0.06, relief: 2,    threshold: 0.3}
  rest:    {start: 0.1, least: 0,   rise: 0.05, relief: 0.15, threshold: 0.5, satisfied_by: sleep}
  company: {start: 0.4, least: 0.2, rise: 0.1,  relief: 1,    threshold: 0.2, satisfied_by: talk}
  safety:  {start: 0.3, least: 0.3, rise: -0.2, relief: 1,    threshold: 0.2, satisfied_by: sleep}
  fun:     {start: 0.4, least: 0.1, rise: 0.05, relief: 0.5,  threshold: 0.2, satisfied_by: [watch, dance]}

emotions:
  # What happens to oneself.
  joy:
    when: {event: good, prospect: actual}
    traits: &cheerful {extraversion: 1, neuroticism: -0.5}
    expressions: [content, smiling, beaming]
  distress:
    when: {event: bad, prospect: actual}
    traits: &anxious {neuroticism: 1.5, conscientiousness: -0.5}
    half_life: 40s
    expressions: [glum, upset, weeping]
  # What may happen, and how that turns out.
  hope:
    when: {event: good, prospect: possible}
    traits: {openness: 1}
    expressions: eager
  fear:
    when: {event: bad, prospect: possible}
    traits: *anxious
    half_life: 15s
    expressions: [startled, afraid, terrified]
    react: take_fright
  satisfaction:
    when: {event: good, prospect: confirmed}
    resolves: hope
    traits: *cheerful
    expressions: smiling
  fears_confirmed:
    when: {event: bad, prospect: confirmed}
    resolves: fear
    traits: *anxious
    expressions: aghast
  relief:
    when: {event: bad, prospect: disconfirmed}
    resolves: fear
    traits: *anxious
    expressions: relieved
  disappointment:
    when: {event: good, prospect: disconfirmed}
    resolves: hope
    traits: *anxious
    expressions: glum
  # What happens to others.
  happy_for:
    when: {fortune: good, other: liked}
    traits: &kind {agreeableness: 1}
    expressions: smiling
  pity:
    when: {fortune: bad, other: liked}
    traits: *kind
    expressions: concerned
  resentment:
    when: {fortune: good, other: disliked}
    traits: &harsh {agreeableness: -1, neuroticism: 0.5}
    expressions: scowling
  gloating:
    when: {fortune: bad, other: disliked}
    traits: *harsh
    expressions: smirking
  # Acts.
  pride:
    when: {act: praiseworthy, by: self}
    traits: &dutiful {conscientiousness: 1}
    expressions: proud
  shame:
    when: {act: blameworthy, by: self}
    traits: *dutiful
    expressions: ashamed
  admiration:
    when: {act: praiseworthy, by: other}
    traits: *kind
    expressions: impressed
  reproach:
    when: {act: blameworthy, by: other}
    traits: *dutiful
    expressions: frowning
  # Acts, with what they bring oneself.
  gratification:
    when: {act: praiseworthy, by: self, event: good, prospect: actual}
    traits: *cheerful
    expressions: beaming
  remorse:
    when: {act: blameworthy, by: self, event: bad, prospect: actual}
    traits: *anxious
    half_life: 40s
    expressions: ashamed
  gratitude:
    when: {act: praiseworthy, by: other, event: good, prospect: actual}
    traits: *kind
    half_life: 40s
    expressions: [smiling, grateful]
  anger:
    when: {act: blameworthy, by: other, event: bad, prospect: actual}
    traits: *harsh
    half_life: 40s
    expressions: [frowning, scowling, furious]
  # Things and people.
  love:
    when: {thing: appealing}
    traits: {openness: 1, agreeableness: 0.5}
    expressions: [interested, charmed]
  hate:
    when: {thing: repellent}
    traits: *harsh
    expressions: [wary, disgusted]
    react: keep_away
    react_above: 0.2
contagion: {share: 0.7, above: 0.3}
shows: {traits: {openness: 2, extraversion: 2, conscientiousness: -1}}

stimuli:
  # A player's three interactions; someone seen in fear; a player who is remembered as harmful.
  greeting: {motive: company, desirability: 0.15, loudness: 0.3, visible: false, news: false}
  talk: {motive: company, desirability: 0.3, raises: -0.1, loudness: 0.3, visible: false, news: false}
  gift: {motive: company, desirability: 0.8, praiseworthiness: 0.8}
  panic: {desirability: -1, prospect: possible, loudness: 0, news: false}
  foe: {appeal: -1, loudness: 0, news: false}
  bang: {desirability: -1, prospect: possible, loudness: 2, raises: 0.1}
  fight: {desirability: -0.7, prospect: possible, praiseworthiness: -0.7, loudness: 1.5, lasts: 10s, raises: 0.1}
  blow: {desirability: -1, praiseworthiness: -1, raises: 0.3}

errands:
  take_fright: {do: take_fright, for: 20s}
  keep_away: {do: keep_away, for: 12s}

clouds:
  walk: {expected: 0, spread: 10, blur: 0.4, least: -30, most: 30}
  walk_every: 8s
  distance: {expected: 3, spread: 0.3, blur: 0.4, least: 2, most: 3.7}
  facing: {expected: 0, spread: 3, blur: 0.4, least: -15, most: 15}

conversation:
  do: talk
  chance: 0.1
  traits: {extraversion: 2, agreeableness: 0.5}
  lasts: 12s
  cooldown: 90s
  closer: 1.2
  fidelity: 0.95
  news_for: 1d

memory:
  attention: 1s
  activations: 3
  rehearsal: 5s
  instant_slot: 2s
  short_slot: 30s
  rates: {entity: 250, scene: 250, path: 15000, mission: 2500, rule: 250}
  exponent: 0.135
  step_up: 0.6
  threshold: 0.25
  slowing: 10
  slowest: 30
  cells: 32
  cell_bytes: 20
  package_cells: 8
  base_packages: 5
  shun_above: 0.5
  shun_radius: 5
  avoid_below: -0.3
