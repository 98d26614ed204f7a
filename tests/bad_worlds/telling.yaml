kinds:
  item: {fields: {worth: int, weight: int, owners: set of person}, derived: {dear: worth > 5}}
  dog: {fields: {n: int}}
  person: {learns: [item.worth, item.owners], remembers: 4}
entities:
  al: {kind: person}
  rex: {kind: dog}
  ring: {kind: item}
actions:
  talk:
    by: person
    with: {it: best item, other: best item by item.title}
  tell:
    by: person
    effects:
      - inform al of ring.weight
      - inform al of ring.dear
      - inform rex of ring.worth
      - inform al ring.worth
      - inform al of ring
      - inform al that ring.worth += 1
      - inform al that ring.owners = [al]
      - inform al that ring.worth = al
      - forget ring.weight
rules:
  sniff: {for: dog, when: age(ring) > 5s, effects: n = 1}
  ask: {for: person, when: "source(ring) = self or believes(al)", effects: ring.worth = 1}
  hear: {for: person, on_hearing: tell, effects: ring.worth = 1 if actor = al}
  deaf: {for: person, on_hearing: tell, effects: ring.worth = 1}
