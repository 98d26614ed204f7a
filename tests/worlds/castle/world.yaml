# All that the map can do at once: doors, solid walkers, speeds and sights that change, carried lights,
# moving targets, and goals that watch their neighbours.
world:
  player: {kind: knight, pos: [1, 1]}
map:
  legend: {".": floor, "#": wall, D: door, H: hut}
  rows:
    - "........#.......#......."
    - "........D.......#......."
    - "........#...H...D......."
    - "...##...#.......#......."
    - "........####D####...##.."
    - "........................"
    - ".H......................"
kinds:
  door:
    fields: {open: bool}
    solid: not open
  hut: {solid: true}
  torch:
    emits: {light: {strength: 30, radius: 3, decay: 40}}
  knight:
    fields:
      energy: {type: int, start: 5, min: 1, max: 30, drifts: {to: 1, by: 3, every: 1s}}
      score: int
    speed: energy
    sight: 2 + self.tile.light / 5
    avoid: tile.stench + score % 3
  ogre:
    speed: 3
    solid: true
    emits: {stench: {strength: 20, radius: 2, decay: 50}}
    roam:
      skip: hut in tile
      prefer: [{highest: tile.light + random(9)}]
  rat:
    speed: 27
    roam: {}
scatter:
  - {kind: knight, count: 7}
  - {kind: ogre, count: 4}
  - {kind: rat, count: 3}
  - {kind: torch, count: 3}
goals:
  fetch: {for: knight, do: take, cooldown: 3s}
  rest: {for: knight, do: go_in, when: energy = 1, cooldown: 5s, priority: 1}
  hunt: {for: knight, do: poke, cooldown: 2s}
  swat:
    for: knight
    with: {pest: nearest rat}
    while: distance(self, pest) <= 2
    do: squash
    cooldown: 1s
    priority: 2
actions:
  open: {by: knight, with: {door: door}, goto: door, effects: door.open = true, verbs: [open $door]}
  take:
    by: knight
    with: {torch: nearest torch if torch.at != self}
    goto: torch
    claims: torch
    effects: torch.at = self
  go_in: {by: knight, with: {hut: nearest hut}, goto: hut, effects: [self.at = hut, energy = 30]}
  poke:
    by: knight
    with: {ogre: nearest ogre}
    goto: ogre
    effects: score += count(k for k in knight if k != self and k.tile.light > 0)
  squash: {by: knight, with: {pest: rat}, effects: [remove pest, spawn rat near self], takes: 0.5s}
rules:
  slam: {for: door, every: 3s, effects: open = false}
