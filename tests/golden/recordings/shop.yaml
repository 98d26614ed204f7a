# The world of the stored recordings. To add one for a new format N:
#   troupe run shop.yaml --ticks 200 --script shop.txt --db format_N.db --json --dump - > format_N.jsonl
#   sqlite3 format_N.db "UPDATE segments SET engine = 0"
# Engine 0 never existed, so the tests hold however the simulation changes.
world: {title: The Shop, languages: [en, de], player: {kind: person, pos: [1, 1]}}
map:
  rows: [".......", ".......", "...#...", "......."]
  legend: {".": floor, "#": wall}
kinds:
  place: {}
  crate: {fields: {full: {type: bool, start: true}}}
  person:
    speed: 5
    fields:
      coins: {type: int, start: 3}
      pose: [standing, seated]
      note: text
      trust: int per person
      memories: {met: set of person}
      mood: {cheer: {type: int, drifts: {to: 5, by: 1, every: 1s}}}
entities:
  door: {kind: place, pos: [0, 3]}
  keeper: {kind: person, title: {en: the keeper, de: die Wirtin}, pos: [5, 1]}
actions:
  unpack:
    by: keeper
    with: {crate: nearest crate}
    goto: crate
    claims: crate
    effects: [coins += 2, remove crate]
    takes: 1s
  pay:
    by: person
    with: {to: person}
    effects: [coins -= 1, "to.trust[self] += 1", to.memories.met += self, 'note = "paid $to"', pose = seated]
    verbs: [pay $to]
    tell: {en: $self pays $to., de: $self bezahlt $to.}
goals:
  stock: {for: keeper, when: count(crate) > 0, do: unpack}
rules:
  delivery: {for: world, every: 3s, effects: spawn crate near door}
dialogue:
  greeting:
    for: keeper
    on: talk
    lines: {en: [Welcome.], de: [Willkommen.]}
    choices:
      tip: {text: Keep the change., effects: coins += 1}
