# The kinds, goals and actions of worlds/village for any number of villages, with some other numbers. Each unit
# has a home and works near it, stores are used up, felled trees grow back and camps replace their dead, so
# that no goal is ever met for good. tests/support/villages.c lays out the map.
world:
  title: The Marches
  player: {kind: scout, pos: [14, 16]}

kinds:
  town:
    glyph: "#"
    solid: true
    fields:
      food: {type: int, start: 10}
      wood: {type: int, start: 10}
  camp:
    glyph: "^"
    color: red
    solid: true
    fields: {prey: town}
  house:
    glyph: h
    solid: true
    fields: {home: town}
  tree:
    glyph: T
    color: green
    solid: true
    fields:
      wood: {type: int, start: 12, min: 0}
  sheep:
    glyph: s
    fields:
      meat: {type: int, start: 6, min: 0, max: 6, drifts: {to: 6, by: 1, every: 5s}}
  unit:
    speed: 4
    fields:
      hp: {type: int, start: 10, min: 0}
      home: town
  scout: {is: unit, glyph: "@", speed: 8, sight: 16}
  farmer:
    is: unit
    glyph: f
    color: yellow
    fields:
      food: int
      wood: int
      mood:
        fear: {type: int, min: 0, max: 100, drifts: {to: 0, by: 10, every: 1s}}
    derived:
      farmers: count(f for f in farmer if f.home = self.home)
      soldiers: count(s for s in soldier if s.home = self.home)
      houses: count(h for h in house if h.home = self.home)
    emits: {farmers: {strength: 100, radius: 6, decay: 30}}
    avoid: tile.enemy
  soldier:
    is: unit
    glyph: S
    color: blue
    start: {hp: 30}
    emits: {guards: {strength: 100, radius: 4, decay: 30}}
    roam:
      skip: soldier in tile
      prefer:
        - {where: tile.enemy > 0, highest: tile.enemy}
        - {where: tile.farmers > 0, lowest: tile.farmers}
        - where: count(farmer) > 0
          lowest: distance(tile, nearest(farmer))
  goblin:
    is: unit
    glyph: g
    color: red
    speed: 3
    emits: {enemy: {strength: 100, radius: 6, decay: 25}}
    roam:
      prefer:
        - highest: tile.farmers - 3 * tile.guards - 4 * distance(tile, home) + random(30)

goals:
  grow:
    for: farmer
    want: [farmers >= 8, soldiers >= 6, houses >= 3]
    priority: 1
    search: shallow
    depth: 5
    counts_on:
      - home.food += sum(f.food for f in farmer if f.home = self.home and f != self and f.tile.enemy = 0)
      - home.wood += sum(f.wood for f in farmer if f.home = self.home and f != self and f.tile.enemy = 0)
  stock_up:
    for: farmer
    want: [home.food >= 40, home.wood >= 40]
    search: shallow
  defend:
    for: soldier
    with: {foe: nearest goblin}
    while: distance(self, foe) <= 1
    want: foe.hp = 0
  plunder:
    for: goblin
    with: {prey: nearest farmer}
    while: distance(self, prey) <= 1
    want: prey.hp = 0

actions:
  herd:
    by: farmer
    with:
      sheep: nearest sheep if sheep.meat >= 3 and sheep.tile.enemy = 0
    needs: [food = 0, wood = 0, sheep.meat >= 3]
    goto: sheep
    claims: sheep
    effects: [food = 3, sheep.meat -= 3]
    takes: 2s
  chop:
    by: farmer
    with:
      tree: nearest tree if tree.tile.enemy = 0
    needs: [food = 0, wood = 0, tree.wood >= 3]
    goto: tree
    claims: tree
    effects: [wood = 3, tree.wood -= 3]
    takes: 2s
  deliver:
    by: farmer
    needs: food + wood > 0
    goto: home
    effects: [home.food += food, home.wood += wood, food = 0, wood = 0]
  raise_farmer:
    by: farmer
    needs: [food + wood = 0, home.food >= 6, farmers < 4 + 2 * houses]
    goto: home
    effects: [home.food -= 6, spawn farmer near self.home with home = self.home]
    takes: 1s
  train_soldier:
    by: farmer
    needs: [food + wood = 0, home.food >= 6, home.wood >= 3]
    goto: home
    effects: [home.food -= 6, home.wood -= 3, spawn soldier near self.home with home = self.home]
    takes: 2s
  build_house:
    by: farmer
    needs: [food + wood = 0, home.wood >= 9]
    goto: home
    effects: [home.wood -= 9, spawn house near self.home with home = self.home]
    takes: 3s
  strike:
    by: soldier
    with: {foe: nearest goblin}
    needs: distance(self, foe) <= 1
    effects: foe.hp -= 4
    takes: 0.25s
  stab:
    by: goblin
    with: {prey: nearest farmer}
    needs: distance(self, prey) <= 1
    effects: [prey.hp -= 2, prey.mood.fear += 40]
    takes: 0.5s

rules:
  die: {for: unit, when: hp = 0, effects: remove self}
  fell: {for: tree, when: wood = 0, effects: [remove self, spawn tree near self]}
  feast: {for: town, when: food >= 40, effects: food -= 20}
  bonfire: {for: town, when: wood >= 40, effects: wood -= 20}
  raid:
    for: camp
    every: (10 + random(20)) ticks
    when: count(g for g in goblin if g.home = self.prey) < 6
    effects: spawn goblin near self with home = self.prey

dialogue:
  cry_for_help:
    for: farmer
    when: mood.fear >= 40
    cooldown: 10s
    lines:
      - text: ["Goblins!", "Help!", "Guards! Over here!"]
