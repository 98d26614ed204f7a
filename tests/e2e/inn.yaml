world:
  title: The Inn
  languages: [en, de]
  player: {kind: guest, at: hall}
  fields:
    rung: int
    vault_code: {type: text, seen_by: host}
kinds:
  room:
    fields: {exits: set of room}
  person:
    fields:
      coins: int
      follows: person
      allegiance: {type: [loyalist, turncoat], seen_by: host}
      memories: {password: text}
  guest: {is: person}
  keeper: {is: person}
entities:
  hall: {kind: room, title: {en: the hall, de: die Halle}, exits: [cellar]}
  cellar: {kind: room, title: the cellar, description: It reeks of brandy., exits: [hall]}
  mara: {kind: keeper, title: Mara, at: hall, allegiance: turncoat}
  smuggler: {kind: person, title: Old Tobias, at: cellar}
  spectre: {kind: person, title: The Grey Lady, at: hall, hidden: true}
actions:
  walk:
    by: person
    with: {to: room}
    needs: to in self.at.exits
    effects: self.at = to
    verbs: [go to $to]
  ring:
    by: person
    effects: [world.rung += 1, coins += 1]
    verbs: [ring]
    tell: {en: $self rings., de: $self klingelt.}
  doze:
    by: person
    effects: coins += 100
    takes: 10 ticks
    verbs: [doze]
dialogue:
  toast:
    for: keeper
    heard_by: all
    lines: [{text: To your health!, length: 1 ticks}, {text: And to mine!, length: 1 ticks}]
  offer:
    for: keeper
    on: talk
    lines: [{text: What will it be?, length: 1 ticks}]
    choices:
      ale: {text: Ale.}
      wine: {text: Wine.}
