kinds:
  room: {fields: {exits: set of room}}
  card: {}
  person:
    fields:
      coins: int
      posture: [standing, seated]
      nickname: text
      home: room
      friends: set of person
      trust: int per person
      mood: {fear: int}
    derived: {scared: mood.fear >= 50}
entities:
  lobby: {kind: room}
  ada: {kind: person}
actions:
  idle: {}
  fly: {by: bird}
  walk:
    by: person
    with: {to: rom, n: 5..1, m: int, o: nearest person if o.conis > 0}
    need: to != none
    takes: 2
    timeout: coins
    cost: -1
    goto: 3
    verbs: [go $too, swap $n $n]
    tell: $slef walks.
  rest: {by: ada, with: {where: room}, takes: 2 seconds}
goals:
  none_given: {for: person}
  both: {for: person, want: scared, keep: scared, search: fastest, depth: 0}
  typo: {for: person, do: rset}
  not_mine: {for: card, do: rest}
  misfit: {for: person, with: {where: card}, do: rest}
rules:
  never: {for: person, effects: coins = 1}
  twice: {for: person, on: rest, every: 1s}
  unknown: {for: person, on: jion}
  shadow: {for: person, on: start rest, with: {where: room}, fire: twice}
  hasty: {for: person, every: 0s}
dialogue_sets:
  tier1: {for: person}
dialogue:
  lost: {set: teir1, lines: [Hi]}
  nobody: {lines: [Hi]}
  talk:
    set: tier1
    heard_by: everyone
    lines:
      - {txt: Hello}
      - {text: [a, b], audio: a.ogg, length: coins ticks}
      - {text: Hi, audio: ../secret.ogg}
      - ""
    choices:
      mute: {then: talk}
      on: {text: Go on, then: tlak}
