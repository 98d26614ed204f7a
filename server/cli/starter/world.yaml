# yaml-language-server: $schema=world.schema.json
#
# A cottage, a cook, and you. Every *.yaml file in this folder is part of the world, so split this
# one up as it grows. After each change, `troupe check .` tells you what is wrong and where.

world:
  title: The Cottage
  player: {kind: guest, at: kitchen}   # what each joining player becomes

# Kinds are the sorts of things there are, with the fields that hold their state.
kinds:
  room:
    fields:
      exits: set of room
  person:
    fields:
      apples: {type: int, min: 0}
      mood:
        hunger: {type: int, min: 0, max: 100, drifts: {to: 100, by: 5, every: 1s}}
  guest: {is: person}
  cook: {is: person}

# Entities are the things that exist at the start.
entities:
  kitchen: {kind: room, title: the kitchen, description: It smells of cinnamon., exits: [orchard]}
  orchard: {kind: room, title: the orchard, description: The boughs hang low., exits: [kitchen]}
  marta: {kind: cook, title: Marta, at: kitchen, mood: {hunger: 40}}

# Actions say what they need and what they change. Players and characters share them.
actions:
  walk:
    by: person
    with: {to: room}
    needs: to in self.at.exits
    effects: self.at = to
    takes: 1s
    verbs: [go $to, go to $to]
    tell: $self walks to $to.
  pick:
    by: person
    needs:
      - {check: self.at = orchard, else: No apples grow here.}
    effects: apples += 1
    takes: 1s
    verbs: [pick, pick apple]
    tell: $self picks an apple.
  bake:
    by: person
    needs:
      - {check: self.at = kitchen, else: The oven is in the kitchen.}
      - {check: apples >= 2, else: A pie takes two apples.}
    effects: [apples -= 2, mood.hunger = 0]
    takes: 2s
    verbs: [bake, bake pie]
    tell: $self bakes a pie, and eats it.

# A goal is only a state to reach. Marta works out by herself that she must walk, pick twice, walk
# back and bake: see `troupe plan . marta eat`.
goals:
  eat:
    for: cook
    when: mood.hunger >= 60
    want: mood.hunger <= 20

# Dialogue answers what happens. Of several that fit, the one with the most conditions plays.
dialogue:
  chat:
    for: cook
    on: talk
    lines:
      - Hello, $other. Make yourself at home.
    choices:
      apple: {text: "Could I have an apple?", when: apples > 0, effects: [apples -= 1, other.apples += 1]}
      leave: {text: Thank you.}
  grumble:
    for: cook
    on: talk
    when: mood.hunger >= 60
    lines:
      - Not now. I could eat a horse.
