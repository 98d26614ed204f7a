"""Small worlds for the clients' tests, in which nothing happens unless a test makes it."""

INN = """
world:
  title: The Inn
  languages: [en, de]
  player: {kind: guest, at: porch}
kinds:
  room:
    fields: {exits: set of room}
  thing: {}
  keeper: {}
  guest:
    fields:
      coins: int
      memories:
        heard: set of [rumour]
      mood:
        cheer: {type: int, start: 20, min: 0, max: 100}
entities:
  porch: {kind: room, title: the porch, exits: [taproom]}
  taproom: {kind: room, title: the taproom, description: It smells of hops., exits: [porch]}
  lamp: {kind: thing, title: the lamp, at: porch}
  olga: {kind: keeper, title: Olga, at: taproom}
actions:
  walk:
    by: guest
    with: {to: room}
    needs: to in self.at.exits
    effects: self.at = to
    verbs: [go to $to]
    tell: {en: $self walks to $to., de: $self geht weiter.}
  take:
    by: guest
    with: {thing: thing}
    needs: thing.at = self.at
    effects: thing.at = self
    verbs: [take $thing]
  beg: {by: guest, effects: coins += 1, verbs: [beg], tell: $self begs.}
dialogue:
  welcome:
    for: keeper
    on: talk
    lines:
      - {text: What will it be?, length: 0.5s}
    choices:
      news: {text: Any news?, effects: [other.memories.heard += rumour, other.mood.cheer = 100]}
      nothing: {text: Nothing.}
  toast:
    for: keeper
    lines:
      - {text: To your health!, length: 2s}
"""

FIELD = """
world:
  title: The Field
  player: {kind: walker, pos: [100, 50]}
map: {size: [200, 100]}
kinds:
  walker: {glyph: "@", speed: 20}
  fire:
    glyph: "*"
    color: red
    emits: {warmth: {strength: 100, radius: 3, decay: 30}}
  shrine: {glyph: 祠}
entities:
  campfire: {kind: fire, pos: [104, 50]}
  wayside: {kind: shrine, pos: [96, 50]}
"""
