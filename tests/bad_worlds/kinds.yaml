kinds:
  entity: {}
  world: {}
  egg: {is: hen}
  hen: {is: egg}
  cat: {is: animl}
  big-cat: {}
  animal:
    feilds: {}
    glyph: ab
    color: blurple
    hidden: maybe
    speed: -1
    fields:
      legs: integer
      title: text
      kind: int
      not: bool
      owner: persn
      tags: set of text
      size: [small, small]
      moods: []
      age: {start: 3, max: 9}
      hp: {type: int, min: 5, max: 1}
      xp: {type: int, start: 11, max: 10}
      tame: {type: bool, min: 0, drifts: {to: 1}}
      heat: {type: int, drifts: {to: 0, by: 0, every: 2}}
      debts: {type: int per animal, min: 1}
      secret: {type: int, seen_by: me}
      blank:
      odd: set room
    derived:
      a: b + 1
      b: a + 1
      c: lgs > 1
    emits: {noise: {strength: 5, radius: 100}, smell: {radius: 1}}
  dog:
    is: animal
    fields: {xp: int}
    start: {c: true, tail: 1}
