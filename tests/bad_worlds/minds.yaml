map: {size: [8, 8]}
kinds:
  door: {fields: {open: bool}, solid: not open}
  item: {fields: {worth: int, owners: set of person}, derived: {dear: worth > 5}}
  rock: {lasts: 1m, of: steal}
  person:
    learns: [persn.pos, person.poss, person, item.title, item.dear, world.tick, item.worth, item.owners]
    knows: door.open
    forgets: random(5) s
    remembers: 5000
    aware: sees(self, al)
    field_of_view: wide
    fields: {coins: int}
  theft: {is: deed, of: stael, lasts: 5}
  insult: {is: deed, of: jeer}
entities:
  al: {kind: person}
  ring: {kind: item}
actions:
  steal: {by: person, with: {ware: item}, effects: ware.at = self, noise: loud}
  jeer: {by: person, with: {actor: person}}
